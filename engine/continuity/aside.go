package continuity

import (
	"errors"

	"gateway/engine/turn"
)

// ErrAside says that a request is no part of its conversation, and belongs in a fork.
var ErrAside = errors.New("the request is an aside")

// mayBeAside recognises a request for a title, a summary or some facts, from a client that does
// not say which those are: it cannot use the chat's tools, or has none and other instructions.
func (p *planner) mayBeAside() bool {
	if p.req.Traits.Known || p.req.Role != turn.Chat || p.Rules != Resumable || !p.State.Started() {
		return false
	}
	was := p.State.Setup
	if p.setup.Tools != was.Tools {
		return CannotWork(p.req)
	}
	return p.setup.Instructions != was.Instructions && CannotWork(p.req) && p.standalone()
}

// departs reports whether following a request would cost the session any of its history.
func (p *planner) departs(plan *Plan, err error) bool {
	_, stuck := errors.AsType[cannotFollow](err)
	return stuck || err == nil && (!plan.OnlyAdds() || countMarks(p.missing) > 0 && hasUser(p.tail))
}

// CannotWork reports whether a request leaves the model no choice of tools.
func CannotWork(req *turn.Request) bool {
	tools, _ := req.Tools.Get() // planning reports any error
	return len(tools) == 0 || req.Choice.Required && len(tools) == 1
}

// LooksAside reports whether a request that comes while its conversation is at work can be one.
func LooksAside(req *turn.Request) bool {
	return !req.Traits.Known && req.Role == turn.Chat && req.Nameless == "" && req.After == "" && req.History.AfterModel() == 0 && CannotWork(req)
}
