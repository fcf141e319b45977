package continuity

import (
	"errors"
	"slices"

	"gateway/engine/turn"
)

// ErrAside says that a request is no part of its conversation, and belongs in a fork.
var ErrAside = errors.New("the request is an aside")

// isAside recognises a request for a title, a summary or some facts, from a client that does not
// say which those are. It cannot use the chat's tools, or has other instructions and little of its
// history, and following it would cost the session some of that.
func (p *planner) isAside(plan *Plan, err error) bool {
	if p.req.Traits.Known || p.req.Role != turn.Chat || p.Rules != Resumable || !p.State.Started() {
		return false
	}
	was := p.State.Setup
	differs := p.setup.Tools != was.Tools || p.setup.Instructions != was.Instructions && (p.standalone() || err == nil && plan.Move == Seed)
	return differs && p.departs(plan, err) && CannotWork(p.req) && !p.answersAnother()
}

func (p *planner) departs(plan *Plan, err error) bool {
	_, stuck := errors.AsType[cannotFollow](err)
	return stuck || err == nil && (!plan.OnlyAdds() || extentOf(p.missing).items > 0 && hasUser(p.tail))
}

// answersAnother reports whether the history's last reply is none of the session's. If that was
// an aside's, the chat has gone on from there.
func (p *planner) answersAnother() bool {
	end := p.history.AfterModel()
	if end == 0 {
		return false
	}
	last, _ := p.history[end-1].Get() // aligning has found any error
	return !slices.ContainsFunc(p.State.Marks, markOf(last, 0).rewrites)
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
