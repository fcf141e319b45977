package provider

import (
	"context"
	"errors"
	"net/http"

	"gateway/engine/config"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// AnswerProbe says that a model exists, with no model call.
func (p *Provider) AnswerProbe(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	settings, _, _ := p.Settings()
	_, err := p.Account.Resolve(ctx, settings, req, false)
	if err == nil {
		reply.Say(turn.Assistant, "OK")
		reply.Finish(turn.StopEndTurn, nil)
	}
	return err
}

// Respond finishes the reply unless it returns a failure.
func (p *Provider) Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if detour := req.Client.Detour; detour != (turn.Detour{}) {
		p.detour.Store(&detour)
	}
	pausable, finish, err := p.Pause.Begin(ctx)
	defer finish()
	if err == nil {
		err = p.dispatch(pausable, req, reply)
	} else {
		p.Sessions.ReleaseCalls(ctx, req.Conversation)
	}
	switch {
	case err == nil:
		p.Account.Worked()
		p.wentOn(req)
		return nil
	case ctx.Err() != nil: // the caller left
		return err
	case pausable.Err() != nil:
		err = context.Cause(pausable)
	}
	return p.failed(req, turn.AsFailure(err, turn.ErrTemporary))
}

// failed tells the user of a request's failure, and returns it as the client is to have it.
func (p *Provider) failed(req *turn.Request, f *turn.Failure) *turn.Failure {
	if f = p.Account.Failed(f); f.AwaitsReset() {
		f = f.Saying("%s", sentences(f.Sentence, req.Client.Detour.Leave))
	}
	if (req.Purpose == turn.Ordinary || req.Purpose == turn.Compaction) && f.Severity != turn.Info {
		p.requestFailed(req, f)
	}
	if f.Code == turn.AllowanceSpent && !req.Traits.Known && req.FromAgent() { // most retry a 429, whatever its headers say
		f = new(*f)
		f.Status = http.StatusPaymentRequired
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

// dispatch first names the conversation of a request that has no id, where the mode allows that.
func (p *Provider) dispatch(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if settings, _, _ := p.Settings(); req.Conversation != "" || req.Purpose != turn.Ordinary || settings.Sessions.Mode != config.Resumable {
		return p.route(ctx, req, reply)
	}
	release, err := p.Sessions.Identify(req, reply)
	if err == nil {
		defer func() { release(err != nil) }()
		err = p.route(ctx, req, reply)
	}
	return err
}

func (p *Provider) route(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	settings, savings, _ := p.Settings()
	mode := settings.Sessions.Mode
	hold := p.Sessions.Holds(req.Conversation)
	held := inSession(req, hold, mode) && (hold.Running || hold.Resumable)
	model, err := p.checkRequest(ctx, req, hold, held)
	switch {
	case err != nil:
		p.Telemetry.Record(telemetry.Event{Name: telemetry.Request, Provider: p.ID}.Failing(turn.AsFailure(err, turn.ErrTemporary)))
		return err
	case !inSession(req, hold, mode):
		return p.respondOnce(ctx, req, model, reply)
	case !held && mode != config.Resumable && p.oneShot.Answered(req.Conversation):
		return turn.ErrOneShotOver
	}
	if savings.LoopGuard {
		p.guardLoops(req)
	}
	if savings.MicroSkills {
		p.learnSkills(ctx, req, !held)
	}
	return p.respondInSession(ctx, req, model, reply)
}

func (p *Provider) respondInSession(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	err := p.Sessions.Respond(ctx, req, model, reply)
	switch {
	case err == nil && req.Purpose == turn.Ordinary:
		p.askedToCompact.Remove(req.Conversation)
	case turn.AsFailure(err, turn.ErrTemporary).Code == turn.ContextFull && p.mayAskToCompact(req, reply, err):
		p.askedToCompact.Add(req.Conversation, req.Turn)
		reply.Finish(turn.StopFull, &turn.Usage{FreshInput: int64(model.ContextWindow)})
		return nil
	}
	return err
}

// checkRequest checks the sign-in, the model and the limits on spending.
func (p *Provider) checkRequest(ctx context.Context, req *turn.Request, hold session.Hold, held bool) (turn.Model, error) {
	if !p.home.SignedIn() {
		return turn.Model{}, p.home.SignedOut()
	}
	settings, _, limits := p.Settings()
	model, err := p.Account.Resolve(ctx, settings, req, held)
	if err != nil {
		return model, err
	}
	if err := p.checkCLI(ctx); err != nil {
		return model, err
	}
	if err := p.allowSearch(req, model); err != nil {
		return model, err
	}
	if held && hold.MidTurn && !hold.Resumable {
		limits.ReservePercent = 0 // a strict conversation's turn is let finish
	}
	if err = p.Account.Check(ctx, limits); err != nil {
		p.Sessions.ReleaseCalls(ctx, req.Conversation)
	}
	return model, err
}

// allowSearch goes by the settings, and by the self-test of the CLI.
func (p *Provider) allowSearch(req *turn.Request, model turn.Model) error {
	unable := model.WebSearch && p.Sessions.Lacks()&turn.NoSearch != 0
	if unable && req.Search.Required {
		return turn.ErrNoSearch.Saying("This request needs web search, with which this Grok CLI failed its self-test, so run `gateway doctor`.")
	}
	return req.Search.Allow(model.WebSearch && !unable)
}

func (p *Provider) respondOnce(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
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
	return p.oneShot.Respond(ctx, p.CLI(), req, model, reply)
}

// mayAskToCompact reports whether a full context can be answered in the way that makes
// the client compact and carry on.
func (p *Provider) mayAskToCompact(req *turn.Request, reply *turn.Reply, full error) bool {
	last, asked := p.askedToCompact.Get(req.Conversation)
	return req.Purpose == turn.Ordinary && req.Traits.CompactsWhenFull && reply.Empty() &&
		(errors.Is(full, turn.ErrCompactFirst) || p.Sessions.Holds(req.Conversation).Resumable) && (!asked || last != req.Turn)
}
