package session

import (
	"cmp"
	"context"
	"errors"

	"gateway/engine/continuity"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// An ending is why a session closes, and what that leaves behind.
type ending struct {
	// why gives the record its reason and the telemetry its cause.
	why  *turn.Failure
	fate fate
	// answer is what the job in hand is told, where why would not do.
	answer error
}

func (e *ending) Error() string { return string(e.why.Cause) }

// A fate is what becomes of a conversation when its session ends.
type fate uint8

const (
	kept      fate = iota // it is saved, if it is resumable
	discarded             // its state and transcript are deleted
	unspent               // its one prompt surely cost nothing, so it is as if it had not been sent
)

// errAnswered is the answer for a job that has its reply.
var errAnswered = errors.New("the reply is finished")

// violation ends a session whose CLI did what it must not. There is no telling
// what its history holds now.
func violation(why *turn.Failure) *ending { return &ending{why: why, fate: discarded} }

// stopped is the ending that the registry asked for.
func (s *session) stopped() *ending {
	end, _ := errors.AsType[*ending](context.Cause(s.ctx))
	return end
}

// died is the ending for a CLI that is gone, or that we give up on for a reason.
func (s *session) died(reason *turn.Failure) *ending {
	if s.ctx.Err() != nil {
		return s.stopped()
	}
	s.process.Close()
	switch exit := s.process.Err(); {
	case errors.Is(exit, turn.ErrCLIForeignTool):
		return violation(exit)
	case errors.Is(exit, turn.ErrCLIExited):
		return &ending{why: cmp.Or(reason, exit)}
	default:
		return &ending{why: exit}
	}
}

// failedToStart deals with a job whose plan could not be carried out.
func (s *session) failedToStart(err error) *ending {
	if end, ok := errors.AsType[*ending](err); ok {
		return end
	}
	switch lack, lacking := errors.AsType[turn.Lack](err); {
	case s.ctx.Err() != nil:
		return s.stopped()
	case s.job.ctx.Err() != nil:
		return &ending{why: turn.ErrInterrupted}
	case s.process != nil && s.saved.State.Phase == continuity.Holding: // its calls are still held
		return s.turnAway(err)
	case lacking:
		err = lack.Refusal()
	}
	return &ending{why: turn.ErrSessionDead, answer: turn.AsFailure(err, turn.ErrCLINoStart)}
}

// close releases everything, and only then answers the job in hand, so that a
// retry finds the record.
func (s *session) close(end *ending) {
	s.stop(end)
	s.timer.Stop()
	s.stopProcess()
	saved := false
	if s.workspace != nil {
		saved = s.leave(end)
	} else {
		if s.endedByUser.Load() {
			s.registry.stopSaved(s.id())
		}
		s.registry.remove(s)
	}
	close(s.done)
	if s.job != nil {
		s.job.done <- s.lastWord(end, saved || s.workspace == nil && s.resumable())
	}
}

// leave gives up the workspace and writes the record. It reports whether the
// conversation can be resumed.
func (s *session) leave(end *ending) (saved bool) {
	r, touched := s.registry, s.tally.prompts > 0 && end.fate != unspent
	record := s.lastRecord(end, touched)
	if end.fate == discarded || s.sideQuestion() || !touched && !s.resumed && !s.damaged {
		r.shelf.Remove(s.id())
	}
	if saved = r.shelf.Has(s.id()); saved {
		s.workspace.Release()
	} else {
		s.workspace.Discard()
	}
	s.unrecorded = s.endRecord(record)
	r.remove(s)
	s.report(end)
	if touched && !s.transient() {
		view := s.view
		view.Resumable = s.resumable()
		r.Ended(view, end.why)
	}
	return saved
}

// lastRecord leaves a conversation that has cost nothing as it was found.
func (s *session) lastRecord(end *ending, touched bool) ended.Record {
	record, state := s.past.record, &s.saved.State
	if touched || end.fate == discarded && s.resumed {
		record = ended.Record{Reason: end.why.Reason, Resumable: s.resumable(), Carried: state.Carried}
	}
	// The user's End counts even if the session was already closing by itself.
	if s.endedByUser.Load() && state.Started() && s.resumable() {
		state.Stopped, record.Carried = true, state.Message
		_ = s.save() // the request in hand is refused all the same
	}
	return record
}

func (s *session) report(end *ending) {
	event := s.event()
	event.Outcome, event.Reason, event.Cause = outcomeOf(end), end.why.Reason, end.why.Cause
	if f := turn.AsFailure(end.answer, nil); f != nil {
		event.Cause = f.Cause
	}
	s.registry.record(event)
}

func outcomeOf(end *ending) telemetry.Outcome {
	answer := turn.AsFailure(end.answer, end.why)
	switch why := end.why; {
	case why.Reason == turn.Interrupted:
		return telemetry.Interrupted
	case why.Reason == turn.SessionDead && answer.Code != turn.SignedOut:
		return telemetry.Crashed
	case end.answer == nil && (errors.Is(why, turn.ErrClosedIdle) || errors.Is(why, turn.ErrMadeRoom) || why.Reason == turn.ToolWaitExpired):
		return telemetry.Reaped
	default:
		return telemetry.Closed
	}
}

func (s *session) lastWord(end *ending, saved bool) error {
	switch {
	case errors.Is(end.answer, errAnswered):
		return nil
	case s.endedByUser.Load() && s.resumable() && !errors.Is(end.answer, errGone):
		return turn.ErrStopped
	case end.answer != nil:
		return end.answer
	case errors.Is(end.why, turn.ErrShutdown) && (s.resumable() || s.tally.prompts == 0): // a retry will work
		return turn.ErrQuitting
	case saved:
		return end.why.Resumed()
	case s.resumable(): // a retry would pay for it all again, perhaps to the same end
		return end.why.Offering(turn.Remedy{}).Saying("%s, so its session was closed. Send a message to go on.", end.why.Title)
	default:
		return end.why
	}
}

// sideQuestion reports whether the conversation is a fork for one answer.
func (s *session) sideQuestion() bool { return s.saved.About.Role == turn.SideQuestion }

// transient reports whether the conversation's id is of the gateway's making. It needs no
// record, since no client could come back under that id and be charged twice.
func (s *session) transient() bool { return s.saved.About.Name != "" || s.sideQuestion() }
