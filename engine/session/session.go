package session

import (
	"context"
	"sync/atomic"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/records/crash"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// A session is one conversation while the gateway has it in hand. Its methods that
// return an *ending return nil to carry on.
type session struct {
	registry *Registry

	ctx          context.Context // ends with an *ending as its cause
	stop         context.CancelCauseFunc
	jobs         chan *job // read only while no job is in hand
	reconfigured chan struct{}
	turnedAway   chan struct{}
	done         chan struct{}
	endedByUser  atomic.Bool
	unrecorded   error // why its ending is not in the store yet; set before done closes

	standing // which the registry reads

	// The session's goroutine owns the rest.
	conversation
	process *process // nil while it has none
	job     *job     // the request in hand, if any
	tally   tally
	heard   time.Time // when the CLI last did anything
	timer   *time.Timer
	closed  bool
}

// A tally counts what a session has done.
type tally struct {
	event   telemetry.Event
	spent   turn.Spend
	prompts int
	// These start again with each message of the user's.
	stalls, denials int
}

// newSession needs the registry's mutex.
func newSession(r *Registry, key ended.Key) *session {
	s := &session{
		registry: r, key: key, home: r.Home, shelf: r.shelf, journal: r.shelf.Journal(key.ID()), store: r.Store,
		rules: r.settings.Rules, view: View{ID: short(key.ID()), Started: time.Now()},
		jobs: make(chan *job), reconfigured: make(chan struct{}, 1), turnedAway: make(chan struct{}), done: make(chan struct{}),
		timer: time.NewTimer(time.Hour),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

func (s *session) run(first *job) {
	s.job = first
	s.close(s.live())
}

// live serves requests until something ends the session. A panic is one such thing.
func (s *session) live() (end *ending) {
	defer crash.Recover(func() { end = &ending{why: turn.ErrSessionBug, fate: discarded} })
	req := s.job.req
	if err := s.open(s.job.ctx, req); err != nil {
		return s.endRequest(outcome{failure: err})
	}
	s.adoptOrigin(req)
	s.show(func(v *View) { v.About, v.Model, v.Resumable = s.saved.About, req.Model, s.resumable() })
	for end = s.take(s.job); end == nil; {
		if s.job == nil && s.sideQuestion() {
			return &ending{why: turn.ErrClosedIdle}
		}
		end = s.next()
	}
	return end
}

// next waits for one thing to happen and deals with it.
func (s *session) next() *ending {
	if s.ctx.Err() != nil {
		return s.stopped()
	}
	var (
		jobs   = s.jobs
		hungUp <-chan struct{}
		events <-chan grok.Event
		calls  <-chan *toolhost.Call
		quiet  <-chan time.Time
	)
	if s.job != nil {
		jobs, hungUp = nil, s.job.ctx.Done()
	}
	if p := s.process; p != nil {
		events, calls, quiet = p.Events(), p.Host.Calls(), p.quiet
	}
	select {
	case j := <-jobs:
		return s.take(j)
	case event, open := <-events:
		if !open {
			return s.died(nil)
		}
		s.heard = time.Now()
		return s.handle(event)
	case call := <-calls:
		return s.called(call)
	case <-quiet:
		return s.reportCalls()
	case <-hungUp:
		return s.interrupt()
	case <-s.turnedAway:
		return s.releaseCalls()
	case <-s.reconfigured:
		return s.timeUp()
	case <-s.timer.C:
		return s.timeUp()
	case <-s.ctx.Done():
		return s.stopped()
	}
}

func (s *session) show(change func(*View)) {
	s.registry.mu.Lock()
	defer s.registry.mu.Unlock()
	change(&s.view)
}

func (s *session) event() telemetry.Event {
	event := s.tally.event.Having(s.tally.spent)
	event.Conversation = s.view.ID
	return event
}

func (s *session) log(what telemetry.Outcome) {
	event := s.event()
	event.Outcome = what
	s.registry.record(event)
}
