package session

import (
	"cmp"
	"errors"
	"time"

	"gateway/engine/grok"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// failed deals with an error from xAI. Only a lost sign-in ends the session.
func (s *session) failed(p *openPrompt, f *turn.Failure) *ending {
	if f.Code == turn.SignedOut {
		end := failing(f)
		if s.tally.prompts == 1 && !s.process.called && !s.process.Inferred() {
			end.fate = unspent
		}
		return end
	}
	// What a failed model call was sent stays in the CLI's history.
	switch err := s.process.retract(s.ctx, p); {
	case p.answered || errors.Is(err, turn.NoRewind):
		s.saved.Answered(p.index)
	case err != nil:
		s.registry.record(s.event().Failing(f))
		return s.died(turn.ErrCLINoRewind)
	}
	s.saved.State.Unbilled = f.Upstream != 0 || f.Code == turn.ContextFull
	if f.Code == turn.ContextFull && s.job.req.Purpose == turn.Compaction {
		return s.retrySummary(f)
	}
	if f.Code == turn.Rejected && s.resumable() {
		return s.rejected(f)
	}
	return s.endRequest(cutShort(f))
}

// rejected takes out of the history what xAI seems to object to, since that would
// fail every later model call too.
func (s *session) rejected(f *turn.Failure) *ending {
	if mayRejectClearing(f) && s.transcript().Unproven() {
		return s.undoClearing(f)
	}
	s.job.undone = false // so a clearing was not the cause
	state := &s.saved.State
	if errors.Is(f, turn.ErrSealedHistory) && s.job.lacks&turn.NoTranscript == 0 {
		s.job.lacks |= turn.NoTranscript // a quotation has no sealed reasoning in it
		return s.startAfresh(f)
	}
	if errors.Is(f, turn.ErrRejected) {
		if cut, ok := state.WithholdImages(); ok {
			s.saved.Cut(cut)
			return s.startAfresh(f)
		}
	}
	if !errors.Is(f, turn.ErrRejected) && !errors.Is(f, turn.ErrDisallowed) {
		return s.endRequest(cutShort(f))
	}
	return s.refusedContent(f)
}

// refusedContent fails the request, and withholds the results that it brought.
func (s *session) refusedContent(f *turn.Failure) *ending {
	state := &s.saved.State
	cut, withheld := state.WithholdResults()
	s.saved.Cut(cut)
	if context := &s.saved.Context; context.Cleared && errors.Is(f, turn.ErrRejected) && s.job.lacks&turn.NoTranscript == 0 {
		if !withheld && cmp.Or(context.Refused, state.Message) != state.Message { // a second message fares no better
			s.job.lacks |= turn.NoTranscript // only the client still has the history as it was
			return s.startAfresh(f)
		}
		context.Refused = state.Message
	}
	end := s.endRequest(cutShort(f))
	if withheld && end == nil { // the cut is made when the next message wakes it
		s.stopProcess()
		s.enter(asleep)
	}
	return end
}

// startAfresh serves the job again in a new process, after a failure that it need not hear of.
func (s *session) startAfresh(f *turn.Failure) *ending {
	s.registry.record(s.event().Failing(f))
	s.stopProcess()
	if err := s.save(); err != nil {
		return s.failedToStart(err)
	}
	s.job.lacks |= s.recover()
	return s.serve()
}

// releaseCalls gives up the held calls, so that a strict conversation whose results
// were turned away can bring them again with a message.
func (s *session) releaseCalls() *ending {
	if s.state != waitingForTool || s.resumable() {
		return nil
	}
	if err := s.cancelPrompt(); err != nil {
		return s.died(turn.ErrCLINoCancel)
	}
	s.enter(idle)
	return nil
}

// retrySummary asks for a compaction's summary again, with less behind it.
func (s *session) retrySummary(full *turn.Failure) *ending {
	if _, err := s.process.Prompts(s.ctx); err != nil || !s.process.CanResume() {
		return s.endRequest(cutShort(full))
	}
	// One step at a time at first, and then faster: each try restarts the CLI.
	s.job.summaryTries++
	cut, ok := s.saved.State.DropNewest(1 << max(s.job.summaryTries-4, 0))
	if !ok {
		return s.endRequest(cutShort(full))
	}
	s.saved.Cut(cut)
	return s.startAfresh(full)
}

// interrupt deals with a caller that hung up in mid-response.
func (s *session) interrupt() *ending {
	interrupted := &ending{why: turn.ErrInterrupted}
	p := s.process.prompt
	// Whether results in flight got in can be read only once the CLI is gone.
	if !s.resumable() || s.saved.InFlight != nil {
		return interrupted
	}
	err := s.cancelPrompt()
	if err == nil {
		err = s.process.retract(s.ctx, p)
	}
	if err != nil {
		return interrupted
	}
	s.log(telemetry.Interrupted)
	return s.endRequest(cutShort(turn.ErrInterrupted))
}

// cancelWait is how long the CLI gets to honour a cancel. It needs about 8 ms.
const cancelWait = 2 * time.Second

// cancelPrompt ends the open prompt. It fails if the CLI does not go along.
func (s *session) cancelPrompt() error {
	if err := s.process.Cancel(); err != nil {
		return err
	}
	timeout := time.NewTimer(cancelWait)
	defer timeout.Stop()
	for {
		select {
		case event := <-s.process.Events():
			switch e := event.(type) {
			case nil:
				return turn.ErrCLIExited
			case grok.ModelCall:
				s.modelCalled(e.Usage)
			case *grok.Permission:
				s.process.Answer(e, grok.Cancelled)
			case grok.PromptEnd:
				s.closePrompt(e)
				s.saved.State.Released()
				s.process.cancelled = true
				return nil
			}
		case <-timeout.C:
			return turn.ErrCLINoCancel
		}
	}
}
