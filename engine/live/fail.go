package live

import (
	"errors"
	"time"

	"gateway/engine/grok"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// failed deals with an error from xAI. Only a lost sign-in ends the session.
func (s *session) failed(p *openPrompt, f *turn.Failure) *ending {
	s.registry.record(s.counts.Having(s.view.Spent).Failing(f))
	if f.Code == turn.SignedOut {
		unspent := s.prompted == 1 && !s.inferred && !s.agent.Inferred()
		return &ending{reason: turn.SessionDead, outcome: telemetry.Closed, answer: f, unspent: unspent}
	}
	// What a failed model call was sent stays in the CLI's history.
	switch err := s.retract(p); {
	case p.answered || errors.Is(err, grok.ErrUnsupported):
		s.saved.answered(p.index)
	case err != nil:
		return s.died()
	}
	if f.Code == turn.ContextFull && s.job.req.Purpose == turn.Compaction {
		return s.shed(f)
	}
	return s.cutShort(f)
}

// fail ends a turn that the gateway itself has stopped.
func (s *session) fail(f *turn.Failure) *ending {
	s.registry.record(s.counts.Having(s.view.Spent).Failing(f))
	return s.cutShort(f)
}

// letGo gives up the held calls, so that a strict conversation whose results
// were turned away can bring them again with a message.
func (s *session) letGo() *ending {
	if s.job != nil || s.prompt == nil || s.resumable() {
		return nil
	}
	if !s.cancelPrompt() {
		return s.died()
	}
	s.enter(Idle)
	return nil
}

// retract takes a prompt that the model never answered back out of the CLI's
// history, so that the caller's retry, or its edit, is the only copy there.
func (s *session) retract(p *openPrompt) error {
	if p.answered {
		return nil
	}
	held, err := s.agent.Prompts(s.ctx)
	if err != nil || held <= p.index {
		return err
	}
	return s.agent.Rewind(s.ctx, p.index)
}

// shed asks for a compaction's summary again, with less behind it.
func (s *session) shed(full *turn.Failure) *ending {
	if _, err := s.agent.Prompts(s.ctx); err != nil || !s.agent.CanResume() {
		return s.cutShort(full)
	}
	// One step at a time at first, and then faster: each try restarts the CLI.
	s.job.sheds++
	cut, ok := s.saved.State.Shed(1 << max(s.job.sheds-4, 0))
	if !ok {
		return s.cutShort(full)
	}
	if cut != nil {
		s.saved.Cuts = append(s.saved.Cuts, cut.Call)
	}
	s.stopAgent()
	if err := s.save(); err != nil {
		return s.failedToStart(err)
	}
	return s.serve()
}

// interrupt deals with a caller that hung up in mid-response.
func (s *session) interrupt() *ending {
	interrupted := &ending{reason: turn.Interrupted, outcome: telemetry.Interrupted}
	p := s.prompt
	// Whether results in flight got in can be read only once the CLI is gone.
	if !s.resumable() || s.saved.InFlight != nil || !s.cancelPrompt() || s.retract(p) != nil {
		return interrupted
	}
	s.record(telemetry.Interrupted, "")
	return s.cutShort(turn.Refuse(turn.Interrupted))
}

// cancelWait is how long the CLI gets to honour a cancel. It needs about 8 ms.
const cancelWait = 2 * time.Second

// cancelPrompt ends the open prompt, and reports whether the CLI went along.
func (s *session) cancelPrompt() bool {
	if s.agent.Cancel() != nil {
		return false
	}
	timeout := time.NewTimer(cancelWait)
	defer timeout.Stop()
	for {
		select {
		case event := <-s.agent.Events():
			switch e := event.(type) {
			case nil:
				return false
			case grok.ModelCall:
				s.modelCalled(e.Usage)
			case *grok.Permission:
				s.agent.Answer(e, grok.Cancelled)
			case grok.PromptEnd:
				s.closePrompt(e)
				s.saved.State.Released()
				return true
			}
		case <-timeout.C:
			return false
		}
	}
}
