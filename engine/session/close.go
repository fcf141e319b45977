package session

import (
	"cmp"
	"context"
	"errors"

	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// An ending is why a session closes, and what that leaves behind.
type ending struct {
	// why gives the record its reason and the telemetry its cause.
	why  *turn.Failure
	fate fate
	// request is how the request in hand ends, where that does not follow from why.
	request *outcome
}

func (e *ending) Error() string { return string(e.why.Cause) }

// A fate is what becomes of a conversation when its session ends.
type fate uint8

const (
	kept      fate = iota // it is saved, if it is resumable
	discarded             // its state and transcript are deleted
	unspent               // its one prompt surely cost nothing, so it is as if it had not been sent
)

// failing ends a session that can do nothing for its request.
func failing(err error) *ending {
	return &ending{why: turn.ErrSessionDead, request: &outcome{failure: err}}
}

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

// close releases everything, and only then ends the request in hand, so that a retry
// finds the record.
func (s *session) close(end *ending) {
	s.stop(end)
	s.timer.Stop()
	s.stopProcess()
	claimed, spent := s.workspace != nil, s.tally.prompts > 0 && end.fate != unspent
	if claimed {
		s.unrecorded = s.release(end, spent, s.endedByUser.Load())
	} else if s.endedByUser.Load() {
		s.registry.stopSaved(s.id())
	}
	last := s.lastOutcome(end)
	s.registry.remove(s)
	if claimed {
		event := s.closingEvent(end)
		last.logged = event.Outcome == telemetry.Crashed
		s.registry.record(event)
	}
	if spent && !s.transient() {
		view := s.view
		view.Resumable = s.resumable()
		s.registry.Ended(view, end.why)
	}
	s.closed = true
	close(s.done)
	if s.job != nil {
		_ = s.endRequest(last) // nothing is left to close
	}
}

// lastOutcome is how a request ends along with its session.
func (s *session) lastOutcome(end *ending) outcome {
	switch {
	case end.request != nil && (end.failure() == nil || errors.Is(end.failure(), errGone)): // End has nothing to stop
		return *end.request
	case s.endedByUser.Load() && s.resumable():
		return outcome{failure: turn.ErrStopped}
	case end.request != nil:
		return *end.request
	case errors.Is(end.why, turn.ErrShutdown) && (s.resumable() || s.tally.prompts == 0): // a retry will work
		return outcome{failure: turn.ErrQuitting}
	case !s.resumable():
		return outcome{failure: end.why}
	case s.workspace == nil || s.shelf.Has(s.id()):
		return outcome{failure: end.why.Resumed()}
	default: // a retry would pay for it all again, perhaps to the same end
		return outcome{failure: end.why.Offering(turn.Remedy{}).Saying("%s, so its session was closed. Send a message to go on.", end.why.Title)}
	}
}

// failure is the request's own, if it has one.
func (e *ending) failure() error {
	if e.request == nil {
		return nil
	}
	return e.request.failure
}

func (s *session) closingEvent(end *ending) telemetry.Event {
	event, why, told := s.event(), end.why, turn.AsFailure(end.failure(), end.why)
	event.Reason, event.Cause = why.Reason, told.Cause
	switch {
	case why.Reason == turn.Interrupted:
		event.Outcome = telemetry.Interrupted
	case why.Reason == turn.SessionDead && told.Code != turn.SignedOut:
		event.Outcome = telemetry.Crashed
	case end.request == nil && (errors.Is(why, turn.ErrClosedIdle) || errors.Is(why, turn.ErrMadeRoom) || why.Reason == turn.ToolWaitExpired):
		event.Outcome = telemetry.Reaped
	default:
		event.Outcome = telemetry.Closed
	}
	return event
}
