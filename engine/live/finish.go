package live

import (
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/prompt"
	"gateway/engine/records/telemetry"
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
	if end.Failure == nil && (end.Stop != turn.StopCancelled || s.prompt.denied) {
		s.modelAnswered()
	}
	if end.Last != nil && end.Stop != turn.StopCancelled {
		s.sizeContext(end.Last)
	}
	s.book(s.meter.closePrompt(end.Spend).Plus(turn.Spend{Calls: end.Unreported}))
	s.batch.abandon()
	s.quiet.Stop()
	p := s.prompt
	s.prompt = nil
	return p
}

func (s *session) promptEnded(end grok.PromptEnd) *ending {
	p := s.closePrompt(end)
	switch {
	case s.job == nil: // the caller is running calls that no longer exist
		return s.died()
	case end.Failure != nil:
		return s.failed(p, end.Failure)
	case end.Stop == turn.StopCancelled && p.denied: // one rejection ends the whole prompt
		return s.carryOn(prompt.Denial(p.meant))
	case end.Stalled && s.job.spoke: // the model has yet to see the user's words
		s.job.spoke = false
		return s.carryOn(prompt.CarryOn)
	case end.Stalled && s.stalls < maxStalls && loopguard.Progressing(s.job.req.History):
		s.stalls++
		return s.carryOn(prompt.KeepPolling)
	case end.Stalled && s.job.req.Purpose == turn.Compaction: // our notice is no summary
		return s.cutShort(turn.Fail(turn.Temporary))
	case end.Stalled:
		s.job.reply.Break()
		s.job.reply.Say(turn.Assistant, stalledNotice)
	}
	s.saved.answered(p.index)
	if s.job.req.Purpose == turn.Compaction {
		return s.finish(continuity.Summarised, end.Stop)
	}
	return s.finish(continuity.Idle, end.Stop)
}

// finish completes the job's response.
func (s *session) finish(phase continuity.Phase, stop turn.Stop, calls ...turn.Item) *ending {
	j := s.job
	j.reply.Break()
	if end := s.release(phase, calls); end != nil {
		return end
	}
	j.reply.Finish(stop, j.usage, calls...)
	j.done <- nil
	return nil
}

// cutShort fails the job's response, and leaves the session ready for a retry.
func (s *session) cutShort(f *turn.Failure) *ending {
	j := s.job
	if end := s.release(continuity.Unfinished, nil); end != nil {
		return end
	}
	j.done <- f
	return nil
}

// release makes the session ready for its next job. That comes before the
// caller sees the end of this one, since it may answer at once.
func (s *session) release(phase continuity.Phase, calls []turn.Item) *ending {
	cliCall := ""
	if len(calls) > 0 {
		cliCall = s.batch.reported()[0].id
	}
	s.saved.State.Replied(slices.Concat(s.job.reply.Items(), calls), phase, cliCall)
	if err := s.save(); err != nil {
		return &ending{reason: turn.SessionDead, outcome: telemetry.Closed, answer: err}
	}
	if phase == continuity.Holding {
		s.enter(WaitingForTool)
	} else {
		s.enter(Idle)
	}
	s.job = nil
	<-s.busy
	return nil
}
