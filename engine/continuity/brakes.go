package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// checkBrakes lets only the user go on with work that has been stopped. A compaction
// may come ahead of the user's message, so one is let through, and lifts nothing.
func (p *planner) checkBrakes() error {
	var stop *turn.Failure
	switch {
	case p.req.Purpose == turn.Compaction && !p.sameTurn() && !p.req.Unprompted && p.State.Phase != Summarised:
		return nil
	case p.State.Stopped && (p.sameTurn() || !p.spoke):
		stop = turn.ErrStopped
	case p.spoke:
		return nil
	case p.State.Rambled:
		stop = turn.ErrRambling
	case p.overLimit() && p.overBudget():
		stop = turn.ErrOverBudget.Saying(
			"The gateway stopped this turn because it has used %d%% of the allowance, which is its limit for one message, so send a message to go on.", p.PercentLimit)
	case p.overLimit():
		stop = turn.ErrStepLimit.Saying(
			"The gateway stopped this turn after %d steps, which is its limit for one message, so send a message to go on.", p.State.Calls)
	default:
		return nil
	}
	if p.addsMessage() && !p.spoke {
		return stop.Saying("%s This one only repeats your last, as an agent might, so put it in other words.", stop.Sentence)
	}
	return stop
}

// overLimit lets a strict conversation's turn finish, since it could not be resumed.
func (p *planner) overLimit() bool {
	return (p.StepLimit > 0 && p.State.Calls >= p.StepLimit || p.overBudget()) && (p.Rules != Strict || p.State.Phase == Idle)
}

func (p *planner) overBudget() bool { return p.PercentLimit > 0 && p.State.OverBudget }

// newTurn reports whether the caller says that the turn before is over.
func (p *planner) newTurn() bool { return p.req.Turn != "" && digest(p.req.Turn) != p.State.Turn }

// sameTurn reports whether the caller says that it is not.
func (p *planner) sameTurn() bool { return p.req.Turn != "" && !p.newTurn() }

// A Stop describes a request that met a brake, so that its retry can be told from the
// same words typed again.
type Stop struct {
	turn    string
	words   []Digest
	message Digest
}

// StopOf describes a request that has just been told of a brake. For a retry of the one
// that was told before, which may be nil, it returns that.
func StopOf(req *turn.Request, before *Stop) *Stop {
	if before != nil && before.endsAlike(req) {
		return before
	}
	newest := newestGroup(req.History)
	return &Stop{turn: req.Turn, words: newest.words, message: newest.name(req.History)}
}

// endsAlike reports whether a request ends in the same message, and not just the same
// words. One that has lost all that came before those words gets no benefit of the doubt.
func (s *Stop) endsAlike(req *turn.Request) bool {
	newest := newestGroup(req.History)
	trimmed := newest.before < 0 && slices.Equal(newest.words, s.words[:min(len(newest.words), len(s.words))])
	return newest.name(req.History) == s.message || trimmed && len(newest.words) > 0
}
