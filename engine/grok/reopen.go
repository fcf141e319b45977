package grok

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// reopen resumes a session, which ignores the command line's model and effort.
func (a *Agent) reopen(ctx context.Context, spec Spec, params openParams) (session opened, err error) {
	if !a.CanResume() {
		return session, turn.NoResume
	}
	a.session = spec.Resume
	if err := a.prepareFiles(ctx, spec, params.Cwd); err != nil {
		return session, err
	}
	params.Session = a.session
	if spec.Reinstruct {
		params.Meta.System = spec.System
	}
	if err := a.call(ctx, "session/resume", params, &session); err != nil {
		return session, resumeFailure(err)
	}
	if session.model() != "" && session.model() != spec.Model {
		if err := a.switchModel(ctx, spec, session.Models); err != nil {
			return session, err
		}
		params.Meta.System, session = spec.System, opened{} // the switch threw it away
		if err := a.call(ctx, "session/resume", params, &session); err != nil {
			return session, err
		}
	}
	return session, a.setEffort(ctx, spec, &session)
}

// prepareFiles makes the session on disk the one that is to be resumed.
func (a *Agent) prepareFiles(ctx context.Context, spec Spec, cwd string) error {
	w := a.workspace
	if spec.CopyFrom != "" {
		if err := a.fork(ctx, spec.CopyFrom, cwd); err != nil {
			return err
		}
	}
	if spec.Trim != nil && w.trim(a.session, *spec.Trim) != nil {
		return turn.NoTranscript
	}
	if home := w.cli.Home; spec.CopyFrom != "" && home.Transcript(w.id, a.session).Inherit(home.Transcript(spec.CopyFrom, spec.Resume), "") != nil {
		return turn.NoFork
	}
	a.markAnnounced()
	return nil
}

// fork asks for a copy under the same id, which is xAI's key to its cache. The CLI files
// sessions by their folder, so the two stay apart.
func (a *Agent) fork(ctx context.Context, workspace, cwd string) error {
	params := struct {
		Session string `json:"sourceSessionId"`
		From    string `json:"sourceCwd"`
		To      string `json:"newCwd"`
		Wanted  string `json:"newSessionId,omitzero"`
	}{a.session, a.workspace.cli.Home.workDir(workspace), cwd, a.session}
	var result struct {
		Session string `json:"newSessionId"`
	}
	a.workspace.Erase("") // what an earlier try left would be in the way
	err := a.call(ctx, "_x.ai/session/fork", params, &result)
	if _, refused := errors.AsType[*acp.Error](err); refused {
		params.Wanted = ""
		err = a.call(ctx, "_x.ai/session/fork", params, &result)
	}
	if _, refused := errors.AsType[*acp.Error](err); refused && !diskIsFull(err) || err == nil && result.Session == "" {
		return turn.NoFork
	}
	a.session = result.Session
	return lacking(turn.NoFork, err)
}

var noSpace = regexp.MustCompile(`(?i)no space left|disk.quota|disk (?:is )?full`)

// diskIsFull reports whether that is why the CLI refused a call.
func diskIsFull(err error) bool {
	refusal, refused := errors.AsType[*acp.Error](err)
	return refused && noSpace.MatchString(complaintOf(refusal, "").text)
}

// resumeFailure takes any refusal but a lost sign-in or a full disk to mean that the
// session cannot be read.
func resumeFailure(err error) error {
	if refusal, ok := errors.AsType[*acp.Error](err); ok && complaintOf(refusal, "").row() != turn.ErrSignedOut && !diskIsFull(err) {
		return turn.NoTranscript
	}
	return lacking(turn.NoResume, err)
}

func (a *Agent) switchModel(ctx context.Context, spec Spec, offered modelState) error {
	switch {
	case !slices.ContainsFunc(offered.Available, func(m modelEntry) bool { return m.ID == spec.Model }):
		return turn.ErrUnknownModel
	case !spec.Switching:
		return errMustSwitch
	}
	params := struct {
		Session string `json:"sessionId"`
		Model   string `json:"modelId"`
	}{a.session, spec.Model}
	err := a.call(ctx, "session/set_model", params, nil)
	if _, refused := errors.AsType[*acp.Error](err); refused || errors.Is(err, errUnsupported) {
		return turn.NoSwitch
	}
	return err
}

func (a *Agent) setEffort(ctx context.Context, spec Spec, session *opened) error {
	effort := spec.Effort
	for _, m := range session.Models.Available {
		if m.ID == spec.Model {
			effort = cmp.Or(effort, m.model().DefaultEffort)
		}
	}
	if effort == "" || effort == session.effort() {
		return nil
	}
	params := struct {
		Session string `json:"sessionId"`
		Option  string `json:"configId"`
		Value   string `json:"value"`
	}{a.session, effortOption, effort}
	session.Options = nil
	err := a.call(ctx, "session/set_config_option", params, session)
	if _, refused := errors.AsType[*acp.Error](err); refused {
		return turn.ErrUnknownEffort
	}
	return lacking(turn.NoResume, err)
}
