package session

import (
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/prompt"
	"gateway/engine/savings/loopguard"
	"gateway/engine/turn"
)

// maxStalls is how often one user message's turn is carried on after the
// CLI has stopped it for repeating a call.
const maxStalls = 3

// longRun is how many model calls one message takes before the user hears of it.
const longRun = 75

const stalledNotice = "The Grok CLI stopped this turn because the model made the same call twelve times in a row. " +
	"Send a message to carry on."

// closePrompt does the bookkeeping for a prompt that has returned.
func (s *session) closePrompt(end grok.PromptEnd) *openPrompt {
	// A prompt that ends by a denial has taken in the results of its other calls.
	if end.Failure == nil && (end.Stop != turn.StopCancelled || s.process.prompt.denied) {
		s.modelAnswered()
	}
	if end.Last != nil && end.Stop != turn.StopCancelled {
		s.sizeContext(end.Last)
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
		return s.cutShort(turn.ErrTemporary)
	case end.Stalled:
		s.job.reply.Break()
		s.job.reply.Say(turn.Assistant, stalledNotice)
	}
	s.saved.Answered(p.index)
	if s.job.req.Purpose == turn.Compaction {
		return s.finish(continuity.Summarised, end.Stop)
	}
	return s.finish(continuity.Idle, end.Stop)
}

// finish completes the job's response.
func (s *session) finish(phase continuity.Phase, stop turn.Stop, calls ...turn.Item) *ending {
	j := s.job
	j.reply.Break()
	s.keep(phase, calls)
	if stop == turn.StopMaxTokens {
		s.saved.State.Truncated(len(j.req.Echo.Of(j.reply.Items())))
	}
	s.noteKeys()
	if end := s.release(); end != nil {
		return end
	}
	j.reply.Finish(stop, j.usage, calls...)
	j.done <- nil
	return nil
}

// cutShort fails the job's response, and leaves the session ready for a retry.
func (s *session) cutShort(f *turn.Failure) *ending {
	j := s.job
	s.keep(continuity.Unfinished, nil)
	if j.req.Echo == turn.Exact || j.settled == 0 {
		s.saved.State.Truncated(max(len(j.req.Echo.Of(j.reply.Items()))-j.settled, 0))
	}
	if end := s.release(); end != nil {
		return end
	}
	j.done <- f
	return nil
}

// keep adds the job's response to the state.
func (s *session) keep(phase continuity.Phase, calls []turn.Item) {
	cliCall, modelCalls := "", s.job.modelCalls
	if len(calls) > 0 {
		cliCall, modelCalls = s.process.batch.reported()[0].id, max(modelCalls, 1)
	}
	before := s.saved.State.Calls
	s.saved.State.Calls += modelCalls
	if before < longRun && s.saved.State.Calls >= longRun {
		s.registry.RunningLong(s.view, s.saved.State.Calls)
	}
	s.saved.State.Replied(s.job.req.Echo.Of(slices.Concat(s.job.reply.Items(), calls)), phase, cliCall)
	if s.resumable() && !s.saved.Legible {
		s.saved.Legible = s.registry.Home.HasHistory(s.id(), s.saved.Session)
	}
}

// release makes the session ready for its next job. That comes before the
// caller sees the end of this one, since it may answer at once.
func (s *session) release() *ending {
	save := s.save
	if s.saved.State.Phase == continuity.Holding {
		save = s.saveStep
	}
	if err := save(); err != nil {
		return &ending{why: turn.ErrSessionDead, answer: err}
	}
	s.rest()
	s.job = nil
	return nil
}
