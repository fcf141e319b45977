package engine

import (
	"context"

	"gateway/engine/config"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// Respond sends a request to the provider of its model. Nothing fails over.
func (e *Engine) Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if req.Purpose == turn.Title {
		return answerTitle(req, reply)
	}
	if req.Purpose == turn.Unasked {
		return turn.ErrUnasked
	}
	if e.providerOf(req.Model) == nil {
		e.nameModel(ctx, req)
	}
	p := e.providerOf(req.Model)
	switch {
	case p == nil:
		return turn.ErrUnknownModel
	case req.Purpose == turn.Probe:
		return p.answerProbe(ctx, req, reply)
	default:
		return p.respond(ctx, req, reply)
	}
}

// answerProbe says that a model exists, with no model call.
func (p *provider) answerProbe(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	settings, _, _ := p.settings()
	_, err := p.account.Resolve(ctx, settings, req, false)
	if err == nil {
		reply.Say(turn.Assistant, "OK")
		reply.Finish(turn.StopEndTurn, nil)
	}
	return err
}

func answerTitle(req *turn.Request, reply *turn.Reply) error {
	title, err := req.Client().Title(req)
	if err == nil {
		reply.Say(turn.Assistant, title)
		reply.Finish(turn.StopEndTurn, nil)
	}
	return err
}

func (p *provider) respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	braked, finish, err := p.brake.admit(ctx)
	defer finish()
	if err == nil {
		err = p.dispatch(braked, req, reply)
	} else {
		p.sessions.Bar(ctx, req.Conversation)
	}
	switch {
	case err == nil:
		p.account.Worked()
		p.wentOn(req)
		return nil
	case ctx.Err() != nil: // the caller left
		return err
	case braked.Err() != nil:
		err = context.Cause(braked)
	}
	f := p.account.Failed(turn.AsFailure(err, turn.ErrTemporary))
	if (req.Purpose == turn.Ordinary || req.Purpose == turn.Compaction) && f.Severity != turn.Info {
		p.requestFailed(req, f)
	}
	return f
}

// inSession says whether a request belongs in a session. A conversation that has
// one keeps it, whatever the mode is now.
func inSession(req *turn.Request, hold session.Hold, mode config.Mode) bool {
	switch {
	case req.Conversation == "":
		return false
	case req.Purpose == turn.Ordinary:
		return hold.Running || hold.Resumable || mode != config.OneShot
	default:
		return req.Purpose == turn.Compaction && (hold.Resumable || mode == config.Resumable)
	}
}

func (p *provider) dispatch(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	settings, savings, _ := p.settings()
	mode := settings.Sessions.Mode
	if req.Conversation == "" && req.Purpose == turn.Ordinary && mode == config.Resumable {
		release, err := p.sessions.Identify(req, reply)
		if err != nil {
			return err
		}
		defer release()
	}
	hold := p.sessions.Holds(req.Conversation)
	held := inSession(req, hold, mode) && (hold.Running || hold.Resumable)
	model, err := p.admit(ctx, req, hold, held)
	switch {
	case err != nil:
		p.shared.telemetry.Record(telemetry.Event{Name: telemetry.Request, Provider: p.id}.Failing(turn.AsFailure(err, turn.ErrTemporary)))
		return err
	case !inSession(req, hold, mode):
		return p.respondOnce(ctx, req, model, reply)
	case !held && mode != config.Resumable && p.oneShot.Answered(req.Conversation):
		return turn.ErrOneShotOver
	}
	if savings.LoopGuard {
		p.guard(req)
	}
	if savings.MicroSkills {
		p.study(ctx, req, !held)
	}
	return p.respondInSession(ctx, req, model, reply)
}

func (p *provider) respondInSession(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	err := p.sessions.Respond(ctx, req, model, reply)
	switch {
	case err == nil && req.Purpose == turn.Ordinary:
		p.squeezed.Remove(req.Conversation)
	case turn.AsFailure(err, turn.ErrTemporary).Code == turn.ContextFull && p.squeeze(req, model, reply):
		return nil
	}
	return err
}

// admit checks the sign-in, the model and the limits on spending.
func (p *provider) admit(ctx context.Context, req *turn.Request, hold session.Hold, held bool) (turn.Model, error) {
	if !p.home.SignedIn() {
		return turn.Model{}, p.home.SignedOut()
	}
	settings, _, limits := p.settings()
	model, err := p.account.Resolve(ctx, settings, req, held)
	if err != nil {
		return model, err
	}
	if err := p.checkCLI(ctx); err != nil {
		return model, err
	}
	if held && hold.MidTurn && !hold.Resumable {
		limits.ReservePercent = 0 // a strict conversation's turn is let finish
	}
	if err = p.account.Check(ctx, limits); err != nil {
		p.sessions.Bar(ctx, req.Conversation)
	}
	return model, err
}

func (p *provider) respondOnce(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	if req.After != "" {
		return turn.ErrInvalid.Saying("The request is not valid: previous_response_id needs resumable mode, or a thread-id header in live mode.")
	}
	// Without this, a change of mode would seed an ended conversation again.
	if req.Conversation != "" && req.Purpose == turn.Ordinary {
		if record, err := p.store.Lookup(ctx, p.store.Key(req.Conversation)); record.Reason != "" || err != nil {
			return ended.Refusal(record.Reason, err)
		}
	}
	if p.home.NearlyFull() {
		return turn.ErrDiskFull
	}
	if !p.enter() {
		return turn.ErrQuitting
	}
	defer p.work.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.ctx, func() { cancel(context.Cause(p.ctx)) })()
	return p.oneShot.Respond(ctx, p.cli(), req, model, reply)
}
