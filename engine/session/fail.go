package session

import (
	"errors"
	"time"

	"gateway/engine/grok"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// failed deals with an error from xAI. Only a lost sign-in ends the session.
func (s *session) failed(p *openPrompt, f *turn.Failure) *ending {
	s.registry.record(s.event().Failing(f))
	if f.Code == turn.SignedOut {
		end := &ending{why: turn.ErrSessionDead, answer: f}
		if s.tally.prompts == 1 && !s.process.called && !s.process.Inferred() {
			end.fate = unspent
		}
		return end
	}
	// What a failed model call was sent stays in the CLI's history.
	switch err := s.retract(p); {
	case p.answered || errors.Is(err, turn.NoRewind):
		s.saved.Answered(p.index)
	case err != nil:
		return s.died(turn.ErrCLINoRewind)
	}
	s.saved.State.Bounced = f.Upstream != 0 || f.Code == turn.ContextFull
	if f.Code == turn.ContextFull && s.job.req.Purpose == turn.Compaction {
		return s.shed(f)
	}
	if f.Code == turn.Rejected && s.resumable() {
		return s.rejected(f)
	}
	return s.cutShort(f)
}

// rejected takes out of the history what xAI seems to object to, since that would
// fail every later model call too.
func (s *session) rejected(f *turn.Failure) *ending {
	state := &s.saved.State
	if errors.Is(f, turn.ErrSealedHistory) && s.job.lacks&turn.NoTranscript == 0 {
		s.job.lacks |= turn.NoTranscript // a quotation has no sealed reasoning in it
		return s.startAfresh()
	}
	if errors.Is(f, turn.ErrRejected) {
		if cut, ok := state.Blind(); ok {
			s.saved.Cut(cut)
			return s.startAfresh()
		}
	}
	if !errors.Is(f, turn.ErrRejected) && !errors.Is(f, turn.ErrDisallowed) {
		return s.cutShort(f)
	}
	cut, withheld := state.Withhold()
	s.saved.Cut(cut)
	end := s.cutShort(f)
	if withheld && end == nil { // the cut is made when the next message wakes it
		s.stopProcess()
		s.enter(asleep)
	}
	return end
}

// startAfresh serves the job again in a new process.
func (s *session) startAfresh() *ending {
	s.stopProcess()
	if err := s.save(); err != nil {
		return s.failedToStart(err)
	}
	s.recover()
	return s.serve()
}

// fail ends a turn that the gateway itself has stopped.
func (s *session) fail(f *turn.Failure) *ending {
	s.registry.record(s.event().Failing(f))
	return s.cutShort(f)
}

// letGo gives up the held calls, so that a strict conversation whose results
// were turned away can bring them again with a message.
func (s *session) letGo() *ending {
	if s.state != waitingForTool || s.resumable() {
		return nil
	}
	if !s.cancelPrompt() {
		return s.died(turn.ErrCLINoCancel)
	}
	s.enter(idle)
	return nil
}

// retract takes a prompt that the model never answered back out of the CLI's
// history, so that the caller's retry, or its edit, is the only copy there.
func (s *session) retract(p *openPrompt) error {
	if p.answered {
		return nil
	}
	held, err := s.process.Prompts(s.ctx)
	if err != nil || held <= p.index {
		return err
	}
	return s.process.Rewind(s.ctx, p.index)
}

// shed asks for a compaction's summary again, with less behind it.
func (s *session) shed(full *turn.Failure) *ending {
	if _, err := s.process.Prompts(s.ctx); err != nil || !s.process.CanResume() {
		return s.cutShort(full)
	}
	// One step at a time at first, and then faster: each try restarts the CLI.
	s.job.sheds++
	cut, ok := s.saved.State.Shed(1 << max(s.job.sheds-4, 0))
	if !ok {
		return s.cutShort(full)
	}
	s.saved.Cut(cut)
	return s.startAfresh()
}

// interrupt deals with a caller that hung up in mid-response.
func (s *session) interrupt() *ending {
	interrupted := &ending{why: turn.ErrInterrupted}
	p := s.process.prompt
	// Whether results in flight got in can be read only once the CLI is gone.
	if !s.resumable() || s.saved.InFlight != nil || !s.cancelPrompt() || s.retract(p) != nil {
		return interrupted
	}
	s.record(telemetry.Interrupted)
	return s.cutShort(turn.ErrInterrupted)
}

// cancelWait is how long the CLI gets to honour a cancel. It needs about 8 ms.
const cancelWait = 2 * time.Second

// cancelPrompt ends the open prompt, and reports whether the CLI went along.
func (s *session) cancelPrompt() bool {
	if s.process.Cancel() != nil {
		return false
	}
	timeout := time.NewTimer(cancelWait)
	defer timeout.Stop()
	for {
		select {
		case event := <-s.process.Events():
			switch e := event.(type) {
			case nil:
				return false
			case grok.ModelCall:
				s.modelCalled(e.Usage)
			case *grok.Permission:
				s.process.Answer(e, grok.Cancelled)
			case grok.PromptEnd:
				s.closePrompt(e)
				s.saved.State.Released()
				s.process.cancelled = true
				return true
			}
		case <-timeout.C:
			return false
		}
	}
}
