package grok

import (
	"cmp"
	"context"
	"errors"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// A Spec says which session to open, and how.
type Spec struct {
	Model, Effort string
	// Sampling holds for as long as the process runs.
	Sampling turn.Sampling
	// Search lets xAI search the web.
	Search  bool
	Catalog *toolhost.Catalog
	// System is the system prompt. A session that already exists keeps its own
	// unless Reinstruct is set or the model changes.
	System     string
	Reinstruct bool
	// Resume is the id of a session to reopen, or empty for a new one. With
	// CopyFrom, it belongs to that workspace and a copy of it is opened.
	Resume, CopyFrom string
	// Trim, when set, cuts that session's history first.
	Trim *Trim
	// Switching saves a second start when Resume is known to have another model.
	Switching bool
	// Unreminded spares a new session the CLI's reminder to search, at the cost of reopening it.
	Unreminded bool
}

// launch is what tells a process of the model, and of the endpoint that has its tools.
func (s Spec) launch(mcpURL string) launch {
	l := launch{env: append(samplingSettings(s.Sampling), mcpURLVariable+"="+mcpURL)}
	if s.Search {
		l.env = append(l.env, "GROK_BACKEND_SEARCH=1")
	}
	if s.Model != "" {
		l.args = append(l.args, "-m", s.Model)
	}
	if s.Effort != "" {
		l.args = append(l.args, "--reasoning-effort", s.Effort)
	}
	return l
}

var errForeignTool = turn.ErrCLIUnsafe.Saying("This Grok CLI offers tools of its own despite the gateway's profile, and was stopped.")

// Open starts a CLI with one session that is ready for a prompt. No model is
// called. An error of the CLI's is a turn.Lack or a *turn.Failure.
func (w *Workspace) Open(ctx context.Context, spec Spec) (*Agent, error) {
	a, err := w.open(ctx, spec)
	switch {
	case errors.Is(err, errMustSwitch): // as after a switch that was abandoned half way
		spec.Switching = true
		return w.open(ctx, spec)
	case errors.Is(err, errNotReopened):
		spec.Unreminded = false
		return w.open(ctx, spec)
	}
	return a, err
}

var errMustSwitch = errors.New("the session has another model")

func (w *Workspace) open(ctx context.Context, spec Spec) (*Agent, error) {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if spec.Switching {
		restore, err := w.cli.Home.joinFamilies(ctx)
		if err != nil {
			return nil, w.cli.Home.unusable(err)
		}
		defer restore()
	}
	host, err := toolhost.Start(spec.Catalog)
	if err != nil {
		return nil, err
	}
	a, err := w.startAgent(ctx, spec, host.URL())
	if err == nil {
		a.Host = host
		if err = a.open(ctx, spec); err == nil {
			return a, nil
		}
		a.Close()
	}
	host.Close()
	refusal, refused := errors.AsType[*acp.Error](err)
	_, lacks := errors.AsType[turn.Lack](err)
	switch {
	case lacks, errors.Is(err, errMustSwitch), errors.Is(err, errNotReopened):
		return nil, err
	case diskIsFull(err):
		return nil, turn.ErrDiskFull
	case errors.Is(err, errOwnTool):
		return nil, errForeignTool
	case refused && complaintOf(refusal, "").row() == turn.ErrSignedOut:
		return nil, w.cli.Home.SignedOut()
	default:
		return nil, turn.AsFailure(err, turn.ErrCLINoStart)
	}
}

type mcpServer struct {
	Type    string     `json:"type"`
	Name    string     `json:"name"`
	URL     string     `json:"url"`
	Headers []struct{} `json:"headers"`
}

type openParams struct {
	Session string      `json:"sessionId,omitzero"`
	Cwd     string      `json:"cwd"`
	Servers []mcpServer `json:"mcpServers"`
	Meta    struct {
		System string `json:"systemPromptOverride,omitzero"`
	} `json:"_meta"`
}

// opened is what the CLI says of a session that it has opened.
type opened struct {
	Session string     `json:"sessionId"`
	Models  modelState `json:"models"`
	Options []struct {
		ID    string `json:"id"`
		Value any    `json:"currentValue"`
	} `json:"configOptions"`
}

func (o opened) option(id string) string {
	for _, option := range o.Options {
		if value, ok := option.Value.(string); ok && option.ID == id {
			return value
		}
	}
	return ""
}

func (o opened) model() string  { return cmp.Or(o.Models.Current, o.option("model")) }
func (o opened) effort() string { return o.option(effortOption) }

const effortOption = "reasoning_effort"

func (a *Agent) open(ctx context.Context, spec Spec) error {
	if err := a.passGate(ctx); err != nil {
		return err
	}
	params := openParams{
		Cwd:     a.workspace.cli.Home.workDir(a.workspace.id),
		Servers: []mcpServer{{Type: "http", Name: toolhost.ServerName, URL: a.Host.URL()}},
	}
	begin := a.reopen
	if spec.Resume == "" {
		begin = a.create
	}
	session, err := begin(ctx, spec, params)
	// Given a model or effort that it does not know, the CLI silently uses its default.
	switch {
	case err != nil:
		return err
	case session.model() != "" && session.model() != spec.Model:
		return turn.ErrUnknownModel.Saying("This Grok account does not have that model, so pick another.")
	case spec.Effort != "" && len(session.Options) > 0 && session.effort() != spec.Effort:
		return turn.ErrUnknownEffort
	}
	return a.awaitTools(ctx)
}

func (a *Agent) create(ctx context.Context, spec Spec, params openParams) (session opened, err error) {
	params.Meta.System = spec.System
	if err = a.conn.Call(ctx, "session/new", params, &session); err != nil || session.Session == "" {
		return session, cmp.Or(err, acp.ErrInvalidStream)
	}
	a.session = session.Session
	asked := session.model() == spec.Model && cmp.Or(spec.Effort, session.effort()) == session.effort()
	if spec.Unreminded && asked && a.CanResume() && a.workspace.cli.Home.HasHistory(a.workspace.id, a.session) {
		return a.reopenAnnounced(ctx, spec, params)
	}
	return session, nil
}
