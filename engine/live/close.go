package live

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gateway/engine/grok"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// partingWait is how long a CLI gets for its last answers. It needs about 15 ms.
const partingWait = time.Second

// An ending is why a session closes, and what that leaves behind.
type ending struct {
	reason  turn.Reason
	outcome telemetry.Outcome
	// answer is what the current job is told. When it is nil the reason speaks,
	// unless answered says that the job has its reply.
	answer   error
	answered bool
	// final ends even a resumable conversation.
	final bool
	// unspent is set when the one prompt that was sent surely cost nothing.
	unspent bool
}

func (e *ending) Error() string { return string(e.reason) }

// violation ends a session whose CLI did what it must not. There is no telling
// what its history holds now.
func violation() *ending {
	return &ending{reason: turn.SessionDead, outcome: telemetry.Crashed, final: true}
}

// stopped is the ending that the registry asked for.
func (s *session) stopped() *ending {
	end, _ := errors.AsType[*ending](context.Cause(s.ctx))
	return end
}

// died is the ending for a CLI that is gone, or no longer answers.
func (s *session) died() *ending {
	if s.ctx.Err() != nil {
		return s.stopped()
	}
	s.agent.Close()
	if errors.Is(s.agent.Err(), grok.ErrForeignTool) {
		return violation()
	}
	return &ending{reason: turn.SessionDead, outcome: telemetry.Crashed}
}

// failedToStart is the ending for a job whose prompt was never sent.
func (s *session) failedToStart(err error) *ending {
	end := &ending{reason: turn.SessionDead, outcome: telemetry.Crashed, answer: turn.AsFailure(err, turn.CLIFailed)}
	switch {
	case s.ctx.Err() != nil:
		return s.stopped()
	case s.job.ctx.Err() != nil:
		return &ending{reason: turn.Interrupted, outcome: telemetry.Interrupted}
	case errors.Is(err, grok.ErrUnknowable):
		end.final, end.answer = true, turn.Refuse(turn.SessionLost).Saying(
			"The session stopped just as it was given tool results and there is no telling whether Grok got them, so start a new conversation.")
	case errors.Is(err, grok.ErrNoTranscript), errors.Is(err, grok.ErrUnsupported):
		reason := cmp.Or(s.endedAs, turn.SessionMissing)
		end.final, end.answer = true, turn.Refuse(reason)
	}
	return end
}

// stopAgent ends the process first and its endpoint second.
func (s *session) stopAgent() {
	if s.agent != nil {
		ctx, cancel := context.WithTimeout(context.Background(), partingWait)
		defer cancel()
		// The cost of a prompt that is still open has not been reported yet.
		if s.meter.unpriced() {
			if total, err := s.agent.Spent(ctx); err == nil {
				s.book(s.meter.closeProcess(total))
			}
		}
		if s.resumable() {
			_ = s.agent.Flush(ctx) // or else resuming finds out what is there
		}
		s.agent.Close()
	}
	if s.host != nil {
		s.host.Close()
	}
	s.agent, s.host, s.prompt, s.batch, s.meter = nil, nil, nil, batch{}, meter{}
}

// close releases everything, and only then answers the current job, so that a
// retry finds the record.
func (s *session) close(end *ending) {
	s.stop(end)
	s.expiry.Stop()
	s.quiet.Stop()
	s.stopAgent()
	// The user's End counts even if the session was already closing by itself.
	if s.endRequested.Load() && s.workspace != nil && s.saved.State.Started() {
		s.saved.State.Stopped = true
		_ = s.save() // the request in hand is refused all the same
	}

	// A conversation that has cost nothing may start again from the beginning.
	reason, untouched := end.reason, s.prompted == 0 || end.unspent
	if untouched {
		reason = s.endedAs
	}
	neverUsed := untouched && !s.resumed
	kept := s.shelve(end.final || neverUsed)
	// A failure to write is kept in the store's memory and replayed.
	s.unrecorded = s.registry.Store.End(context.Background(), s.key, reason)
	s.registry.remove(s)
	s.record(end.outcome, end.reason)
	if !untouched {
		view := s.view
		view.Resumable = kept
		s.registry.Ended(view, reason)
	}
	close(s.done)
	if s.job != nil {
		s.job.done <- s.lastWord(end, kept)
	}
}

// shelve gives up the workspace, and reports whether the conversation can still
// be resumed. The saved state stays as it was last written.
func (s *session) shelve(forget bool) (kept bool) {
	shelf := &s.registry.shelf
	if s.workspace == nil {
		return shelf.has(s.id)
	}
	if forget && s.resumable() {
		shelf.remove(s.id)
	}
	kept = shelf.has(s.id)
	if kept {
		shelf.label(s.id, s.view)
		s.workspace.Release()
	} else {
		s.workspace.Discard()
	}
	return kept
}

func (s *session) lastWord(end *ending, kept bool) error {
	switch {
	case s.endRequested.Load() && s.resumable():
		return turn.Fail(turn.Stopped)
	case end.answer != nil || end.answered:
		return end.answer
	case kept && s.job.ctx.Err() == nil:
		return turn.Failf(turn.Temporary, "This conversation's session stopped, so send the message again to resume it.")
	case end.final:
		return turn.Refuse(end.reason)
	default:
		return s.explain(turn.Refuse(end.reason))
	}
}
