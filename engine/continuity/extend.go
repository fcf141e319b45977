package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// extend plans a request that keeps the whole history and may add to it.
func (p *planner) extend() (*Plan, error) {
	switch err, holding := p.checkTail(), p.State.Phase == Holding; {
	case err != nil:
		return nil, err
	case !hasNews(p.results()) || p.addsOnlyContext():
		return p.repeat()
	case p.leavesStepOut():
		return p.plan(Prompt, p.State.beforeStep(len(p.State.Steps)))
	case holding && digestOptional(p.req.Schema) == p.State.Schema && !p.needsOwnPrompt():
		return p.plan(Deliver, p.limit)
	case holding && p.Rules == Strict: // a schema is fixed for the length of a prompt
		return nil, cannotFollow{turn.ErrSetupChanged}
	default:
		return p.plan(Prompt, p.limit)
	}
}

// addsOnlyContext reports whether a request is an earlier one with other context at its end.
func (p *planner) addsOnlyContext() bool {
	last := p.lastMatched().Kind
	return last != 0 && !last.FromModel() && len(p.early) == 0 && !slices.ContainsFunc(p.tail, func(it turn.Item) bool { return !it.Loose })
}

// leavesStepOut reports whether a summary is asked for as of the step before the open one.
// That one is then cut, or the CLI would say that its calls were not executed.
func (p *planner) leavesStepOut() bool {
	steps := p.State.Steps
	mayCut := p.Rules != Strict && p.Lacks&(turn.NoCut|turn.NoResume|turn.NoTranscript) == 0 && len(steps) > 0 && steps[len(steps)-1].Call != ""
	return mayCut && p.req.Purpose == turn.Compaction && len(p.State.Pending) > 0 && len(p.openCalls()) == 0
}

// needsOwnPrompt reports whether what follows the held calls cannot go with their
// results.
func (p *planner) needsOwnPrompt() bool {
	if p.Rules == Strict {
		return false
	}
	_, answered := takeResults(p.results(), p.openCalls())
	cannotSay := hasUser(p.tail) && p.Lacks&turn.NoInterject != 0
	skipsStep := p.req.Purpose == turn.Compaction && len(p.openCalls()) == 0 // a summary as of an earlier step
	return !answered || cannotSay || skipsStep || p.changesAtOnce() || p.abandonsTurn() || p.asksAnotherModel() || lastForeign(p.tail) >= 0
}

// abandonsTurn reports whether the user stopped the turn whose calls are held.
// What they say next needs a prompt of its own: the CLI adds to words in
// mid-turn that the model should finish what it was doing.
func (p *planner) abandonsTurn() bool {
	return hasCue(p.tail, turn.Abort) || p.newTurn() && p.State.Turn != Digest{}
}

// asksAnotherModel reports whether a new message comes with a new model or
// effort. It must not be answered by the old one, as the rest of a turn may be.
func (p *planner) asksAnotherModel() bool {
	was := p.State.Setup
	return hasUser(p.tail) && p.req.Purpose != turn.Compaction && (p.setup.Model != was.Model || p.setup.Effort != was.Effort)
}

// checkTail refuses what the request adds, if the rules do not allow it.
func (p *planner) checkTail() error {
	calls := p.openCalls()
	rest, answered := takeResults(p.results(), calls)
	whole := answered && !hasOpenCall(rest)
	switch {
	case p.lastMatched().Kind == 0 && hasHistory(rest): // it shares nothing with the session
		return cannotFollow{turn.ErrDiverged}
	case p.Rules == Strict && (!whole || !p.strictlyContinues(withoutRemarks(p.tail, rest))):
		return cannotFollow{turn.ErrUnexpectedTail}
	case !whole && !hasUser(p.tail):
		return turn.ErrResultMissing
	case len(calls) > 0 && p.req.Choice.Required && !hasUser(p.tail) && (p.Rules == Strict || p.req.Traits.NoForcedSteps):
		return turn.ErrForcedChoice
	default:
		return nil
	}
}

// openCalls are the pending calls that the caller received.
func (p *planner) openCalls() []string {
	if len(p.State.Pending) == 0 {
		return nil
	}
	if p.req.After != "" && len(p.missing) == 0 {
		return p.State.Pending
	}
	var calls []string
	for i := len(p.matched) - 1; i >= 0 && (p.matched[i].Kind.FromModel() || p.matched[i].isEarlyResult()); i-- {
		if it, _ := p.history[i].Get(); it.Kind == turn.Call && slices.Contains(p.State.Pending, it.CallID) {
			calls = append(calls, it.CallID)
		}
	}
	return calls
}

// strictlyContinues checks the tail less its tool results. Context rides along
// with either kind of step.
func (p *planner) strictlyContinues(rest []turn.Item) bool {
	switch p.State.Phase {
	case Holding:
		return !hasHistory(rest) && !hasUser(rest)
	case Unfinished: // a retry after a failure may add nothing
		return !hasHistory(rest)
	default:
		return !hasHistory(rest) && hasNews(p.tail)
	}
}

// repeat plans a request that adds nothing: the caller did not get the end of
// the reply, or wants another.
func (p *planner) repeat() (*Plan, error) {
	last := p.lastMatched()
	switch {
	case p.Rules != Strict && last.Kind.IsMessage() && last.Prompt >= 0 && p.onlyMessagesUnder(last.Prompt):
		return p.plan(Prompt, p.State.beforePrompt(last.Prompt)) // ask again, as if for the first time
	case p.State.Phase == Holding:
		return p.plan(Deliver, p.limit)
	case p.State.Phase != Unfinished && len(p.missing) == 0:
		return &Plan{Move: Acknowledge, Next: *p.State}, nil
	default:
		return p.plan(Prompt, p.limit)
	}
}

func (p *planner) onlyMessagesUnder(prompt int) bool {
	return !slices.ContainsFunc(p.matched, func(m Mark) bool {
		return m.Prompt >= prompt && !m.Kind.IsMessage() && m.Kind != turn.Reasoning
	})
}
