package session

import (
	"cmp"
	"time"

	"gateway/engine/turn"
)

// A state is what a session is doing.
//
//	arriving → queued → thinking ⇄ waitingForTool
//	             ↑         ⇅
//	           asleep  ←  idle
//
// It is queued only if no slot is free, and can close from any state.
type state uint8

const (
	arriving       state = iota // it is checking its first request
	queued                      // its request waits for a slot
	thinking                    // the model is at work on a request
	waitingForTool              // the caller is running the calls that the CLI holds
	idle                        // the turn is over
	asleep                      // the same, and it has given up its process
)

func (s state) hasSlot() bool { return s == thinking || s == waitingForTool || s == idle }

// working reports whether a request is in hand.
func (s state) working() bool { return s == queued || s == thinking }

// resting reports whether the turn is over.
func (s state) resting() bool { return s == idle || s == asleep }

// A standing is what the registry knows of a session. Only the session's goroutine
// changes it, under the registry's mutex.
type standing struct {
	state     state
	since     time.Time // when the state began
	asked     time.Time // when the request that last needed a slot came
	view      View
	calls     int  // of the model, for the latest message
	firstStep bool // the model has called tools once at most
	branched  bool // a fork has left it behind since the state began; any goroutine may set this
}

// enter changes the session's state.
func (s *session) enter(next state) {
	s.registry.mu.Lock()
	s.enterLocked(next)
	s.registry.mu.Unlock()
	s.registry.Changed()
}

// enterLocked is the one place where the state changes. The caller is the
// session's goroutine, and holds the registry's mutex.
func (s *session) enterLocked(next state) {
	if next != asleep { // the time spent idle goes on counting
		s.since = time.Now()
	}
	s.state, s.heard, s.branched = next, time.Now(), false
	s.calls, s.firstStep = s.saved.State.Calls, len(s.saved.State.Steps) <= 1
	s.arm(s.registry.settings)
	s.registry.announce()
}

// closesAt is when the session closes unless a request comes, or zero for never.
func (s *standing) closesAt(settings Settings) time.Time {
	switch {
	case s.state.resting():
		return s.since.Add(settings.Idle)
	case s.state == waitingForTool:
		return s.since.Add(settings.ToolWait)
	default:
		return time.Time{}
	}
}

// arm sets the timer for the next thing that time alone can do.
func (s *session) arm(settings Settings) {
	due := cmp.Or(s.closesAt(settings), s.heard.Add(settings.Silence))
	if s.maySleep() && settings.Sleep < settings.Idle {
		due = s.since.Add(settings.Sleep)
	}
	s.timer.Reset(time.Until(due))
}

func (s *session) maySleep() bool {
	return s.state == idle && s.resumable() && s.process != nil && s.process.CanResume() && !s.registry.resumeFailed.Load()
}

func (s *session) timeUp() *ending {
	_, settings := s.registry.configuration()
	switch closesAt := s.closesAt(settings); {
	case s.state == thinking && time.Since(s.heard) >= settings.Silence:
		return s.died(turn.ErrCLISilent)
	case s.state == waitingForTool && time.Until(closesAt) <= 0:
		return &ending{why: turn.ErrToolWaitExpired}
	case s.state.resting() && time.Until(closesAt) <= 0:
		return &ending{why: turn.ErrClosedIdle}
	case s.maySleep() && time.Since(s.since) >= settings.Sleep:
		s.stopProcess()
		s.enter(asleep)
	default:
		s.arm(settings)
	}
	return nil
}
