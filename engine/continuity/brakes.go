package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// checkBrakes lets only the user go on with work that has been stopped. A compaction
// may come ahead of the user's message, so one is let through, and lifts nothing.
func (p *planner) checkBrakes() error {
	sameTurn := p.req.Turn != "" && !p.newTurn()
	mayBeUsers := p.req.Purpose == turn.Compaction && !sameTurn && !p.req.Unprompted && p.State.Phase != Summarised
	// A strict conversation cannot be stopped in mid-turn, so that is let finish.
	overLimit := p.StepLimit > 0 && p.State.Calls >= p.StepLimit && (p.Rules != Strict || p.State.Phase == Idle)
	switch {
	case mayBeUsers:
		return nil
	case p.State.Stopped && (sameTurn || !p.userSpoke()):
		return turn.ErrStopped
	case overLimit && !p.userSpoke():
		return turn.ErrStepLimit.Saying(
			"The gateway stopped this turn after %d steps, which is its limit for one message, so send a message to go on.", p.State.Calls)
	default:
		return nil
	}
}

// userSpoke reports whether the request adds a message from whoever the conversation
// works for.
func (p *planner) userSpoke() bool {
	news := p.tail
	switch summary := slices.IndexFunc(news, func(it turn.Item) bool { return it.Cue == turn.Summary }); {
	case p.req.Purpose == turn.Compaction:
		return false
	case summary >= 0 && p.State.Phase == Summarised: // older messages and steps come back with it
		start := len(news)
		for start > summary && news[start-1].Kind.IsMessage() {
			start--
		}
		news = news[start:]
	case p.State.Phase == Summarised && p.req.Turn != "" && !p.newTurn():
		return false
	case len(news) == 0 && len(p.history) > 0 && p.newTurn(): // the same words, sent afresh
		last, _ := p.history[len(p.history)-1].Get()
		news = []turn.Item{last}
	}
	// A sub-agent may be given its tasks as another agent's messages.
	tasked := p.req.Role == turn.SubAgent && p.newTurn()
	return slices.ContainsFunc(news, func(it turn.Item) bool { return isUsers(it) || tasked && it.Kind == turn.Context })
}

// newTurn reports whether the caller says that the turn before is over.
func (p *planner) newTurn() bool { return p.req.Turn != "" && digest(p.req.Turn) != p.State.Turn }
