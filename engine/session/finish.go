package session

import (
	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/prompt"
	"gateway/engine/savings/loopguard"
	"gateway/engine/turn"
)

// maxStalls is how often one user message's turn is carried on after the
// CLI has stopped it for repeating a call.
const maxStalls = 3

const stalledNotice = "The Grok CLI stopped this turn because the model made the same call twelve times in a row. " +
	"Send a message to carry on."

// closePrompt does the bookkeeping for a prompt that has returned.
func (s *session) closePrompt(end grok.PromptEnd) *openPrompt {
	// A prompt that ends by a denial has taken in the results of its other calls.
	if end.Failure == nil && (end.Stop != turn.StopCancelled || s.process.prompt.denied) {
		s.modelAnswered()
	}
	if end.Last != nil && end.Stop != turn.StopCancelled {
		s.measure(end.Last)
	}
	meter := &s.process.meter
	if end.Stalled || end.Failure != nil && end.Failure.Unspent() && !meter.writing {
		meter.calling = false
	}
	s.book(meter.closePrompt(end.Spend).Plus(turn.Spend{Calls: end.Unreported}))
	if meter.guessed && s.job != nil {
		s.job.modelCalls++
	}
	s.process.batch.abandon()
	s.process.quiet = nil
	p := s.process.prompt
	s.process.prompt = nil
	return p
}

func (s *session) promptEnded(end grok.PromptEnd) *ending {
	p := s.closePrompt(end)
	switch {
	case s.job == nil: // the caller is running calls that no longer exist
		return s.died(turn.ErrCLIDroppedCalls)
	case end.Failure != nil:
		return s.failed(p, end.Failure)
	case end.Stop == turn.StopCancelled && p.denied: // one rejection ends the whole prompt
		return s.carryOn(prompt.Denial(p.meant))
	case end.Stalled && s.job.spoke: // the model has yet to see the user's words
		s.job.spoke = false
		return s.carryOn(prompt.CarryOn)
	case end.Stalled && s.tally.stalls < maxStalls && loopguard.Progressing(s.job.req):
		s.tally.stalls++
		return s.carryOn(prompt.KeepPolling)
	case end.Stalled && s.job.req.Purpose == turn.Compaction: // our notice is no summary
		return s.endRequest(cutShort(turn.ErrTemporary))
	case s.job.lacksCall(end):
		return s.demandCall()
	case end.Stalled:
		s.job.reply.Break()
		s.job.reply.Say(turn.Assistant, stalledNotice)
	}
	s.saved.Answered(p.index)
	if s.job.req.Purpose == turn.Compaction {
		return s.endRequest(outcome{phase: continuity.Summarised, stop: end.Stop})
	}
	return s.endRequest(outcome{phase: continuity.Idle, stop: end.Stop})
}

// lacksCall reports whether the model has only talked where a script requires a call.
func (j *job) lacksCall(end grok.PromptEnd) bool {
	return (j.req.Choice.Required || j.req.Search.Required) && j.searches == 0 && !j.req.Traits.Known && end.Stop == turn.StopEndTurn && !end.Stalled
}

func (s *session) demandCall() *ending {
	const maxReminders = 2
	if s.job.reminders++; s.job.reminders > maxReminders {
		return s.endRequest(cutShort(turn.ErrNoCall))
	}
	return s.carryOn(prompt.CallRequired)
}
