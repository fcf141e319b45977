package engine

import (
	"context"
	"strings"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/oneshot"
	"gateway/engine/records/ended"
	"gateway/engine/savings/loopguard"
	"gateway/engine/savings/skills"
	"gateway/engine/turn"
)

// Models lists what every provider offers.
func (e *Engine) Models(ctx context.Context) []turn.Model {
	var models []turn.Model
	for _, p := range e.allProviders() {
		models = append(models, p.models(ctx)...)
	}
	return models
}

// Allowance is that of the account behind a model.
func (e *Engine) Allowance(model string) turn.Allowance {
	if p := e.providerOf(model); p != nil {
		return p.account.allowance()
	}
	return turn.Allowance{}
}

// Respond sends a request to the provider of its model. Nothing fails over.
func (e *Engine) Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if req.Purpose == turn.Title {
		return answerTitle(req, reply)
	}
	p := e.providerOf(req.Model)
	if p == nil {
		return turn.Fail(turn.UnknownModel)
	}
	return p.respond(ctx, req, reply)
}

func (e *Engine) providerOf(model string) (found *provider) {
	for _, p := range e.allProviders() {
		settings, _ := p.settings()
		if settings.Models[model] != "" {
			return p
		}
		if found == nil && len(settings.Models) == 0 && strings.HasPrefix(model, settings.ModelPrefix) {
			found = p
		}
	}
	return found
}

func (p *provider) respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	err := p.dispatch(ctx, req, reply)
	switch {
	case ctx.Err() != nil && err != nil: // the caller left
	case err == nil:
		p.account.worked()
		p.notices.resolve(p.id)
	default:
		f := turn.AsFailure(err, turn.Temporary)
		f = p.account.failed(f)
		if (req.Purpose == turn.Ordinary || req.Purpose == turn.Compaction) && f.Code != turn.Stopped {
			p.notices.post(failureNotice(p.id, req.History.Project(), f))
		}
		return f
	}
	return err
}

// route says whether a request belongs in a session, and whether there is one
// already. A conversation that has a session keeps it, whatever the mode is now.
func (p *provider) route(req *turn.Request, mode config.Mode) (inSession, continuing bool) {
	running, resumable := p.live.Holds(req.Conversation)
	known := running || resumable
	switch {
	case req.Conversation == "":
		return false, false
	case req.Purpose == turn.Ordinary:
		return known || mode != config.OneShot, known
	case req.Purpose == turn.Compaction:
		mayFork := !known && mode == config.Resumable // a fork can begin with one
		return resumable || mayFork, resumable
	default:
		return false, false
	}
}

func (p *provider) dispatch(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if !p.home.SignedIn() {
		return p.home.SignedOut()
	}
	settings, savings := p.settings()
	inSession, continuing := p.route(req, settings.Sessions.Mode)
	model, err := p.resolve(ctx, req, continuing)
	if err != nil {
		return err
	}
	switch err := p.checkCredit(ctx); {
	case err != nil:
		p.live.Bar(ctx, req.Conversation)
		return err
	case !inSession:
		return p.respondOnce(ctx, req, model, reply)
	case !continuing && p.oneShot.Answered(req.Conversation):
		return oneshot.ErrRepeat
	}
	if savings.LoopGuard {
		p.guard(req)
	}
	if savings.MicroSkills {
		p.study(ctx, req, !continuing)
	}
	return p.live.Respond(ctx, req, model, reply)
}

func (p *provider) respondOnce(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	// Without this, a change of mode would seed an ended conversation again.
	if req.Conversation != "" && req.Purpose == turn.Ordinary {
		if reason, err := p.store.Lookup(ctx, p.store.Key(req.Conversation)); reason != "" || err != nil {
			return ended.Refusal(reason, err)
		}
	}
	if !p.enter() {
		return turn.Refuse(turn.Shutdown)
	}
	defer p.work.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.ctx, func() { cancel(context.Cause(p.ctx)) })()
	return p.oneShot.Respond(ctx, p.cli(), req, model, reply)
}

func (p *provider) guard(req *turn.Request) {
	switch loopguard.Inspect(req.History) {
	case loopguard.Looping:
		req.Advice = loopguard.Note
	case loopguard.Stuck:
		p.notices.post(control.Notice{
			Provider: p.id, Project: req.History.Project(), Severity: control.Warning, Code: stuck, Notify: true,
			Title:  "Grok seems to be stuck",
			Detail: "It keeps running a step that fails in the same way, and each try spends allowance. Look at the conversation in Codex.",
		})
	case loopguard.Fine:
	}
}

func (p *provider) study(ctx context.Context, req *turn.Request, starting bool) {
	project := req.History.Folder()
	switch {
	case project == "":
	case starting:
		req.Lessons = p.shared.skills.Lessons(project)
	default: // a fact that cannot be stored is no reason to fail a turn
		_ = p.shared.skills.Learn(ctx, project, req.Conversation, skills.Observe(req.History))
	}
}
