package live

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// steerWait is how long a resumable request waits for the one before it, which
// Codex drops just ahead of sending the next.
const steerWait = 3 * time.Second

// A session is one conversation's CLI process and all that hangs on it. It is
// in one of three states:
//
//	thinking          job and prompt are set
//	waiting for tool  prompt is set, and batch holds its calls
//	idle              neither is set
//
// Its methods that return an *ending return nil to carry on.
type session struct {
	registry *Registry
	key      ended.Key
	id       string
	cli      grok.CLI
	rules    continuity.Rules

	ctx          context.Context // ends with an *ending as its cause
	stop         context.CancelCauseFunc
	busy         chan struct{} // holds a token from a job's submission to its end
	jobs         chan *job
	reconfigured chan struct{}
	barred       chan struct{}
	done         chan struct{}
	endRequested atomic.Bool // by the user
	unrecorded   error       // why its ending is not in the store yet; set before done closes
	view         View        // guarded by the registry's mutex

	// The session's goroutine owns the rest.
	saved   saved
	parent  *origin     // set until a fork has been made
	resumed bool        // it started from saved state
	endedAs turn.Reason // the record that this session replaced

	workspace *grok.Workspace
	host      *toolhost.Host
	agent     *grok.Agent

	job      *job
	prompt   *openPrompt
	batch    batch
	meter    meter
	counts   telemetry.Event
	prompted int  // prompts sent by this session
	inferred bool // a tool call has reached the endpoint
	stalls   int  // times that this user message's turn was carried on
	denials  int  // calls refused in that turn

	heard         time.Time // when the CLI last did anything
	expiry, quiet *time.Timer
}

// origin is the conversation that a fork copies.
type origin struct {
	id    string
	saved saved
}

func newSession(r *Registry, key ended.Key, cli grok.CLI, rules continuity.Rules) *session {
	s := &session{
		registry: r, key: key, id: idOf(key), cli: cli, rules: rules,
		busy: make(chan struct{}, 1), jobs: make(chan *job), reconfigured: make(chan struct{}, 1), done: make(chan struct{}),
		barred: make(chan struct{}), expiry: stoppedTimer(), quiet: stoppedTimer(),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.busy <- struct{}{} // for its first job
	return s
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

func (s *session) resumable() bool { return s.rules == continuity.Resumable }

// isIdle needs the registry's mutex.
func (s *session) isIdle() bool { return s.view.Activity == Idle && len(s.busy) == 0 }

// load reads what is saved of the conversation, or else of its parent. A
// conversation keeps the mode that it started in.
func (s *session) load(req *turn.Request) (err error) {
	shelf := &s.registry.shelf
	if s.saved, err = shelf.load(s.id); err != nil {
		return err
	}
	s.saved.State.Released()
	s.resumed = s.saved.State.Started()
	if s.resumed {
		s.rules = continuity.Resumable
	} else if s.resumable() && req.Parent != "" {
		id := idOf(s.registry.Store.Key(req.Parent))
		if parent, err := shelf.load(id); err == nil && parent.State.Started() {
			s.parent = &origin{id, parent}
		}
	}
	now := time.Now()
	s.view = View{ID: short(s.id), Project: req.History.Project(), Model: req.Model, Resumable: s.resumable(), Started: now, Since: now}
	return nil
}

// submit hands a job to the session's goroutine.
func (s *session) submit(j *job) error {
	claimed := s.claim() || s.resumable() && s.awaitClaim(j.ctx)
	switch {
	case s.ctx.Err() != nil:
	case !claimed:
		return turn.Refuse(turn.Concurrent)
	default:
		select {
		case s.jobs <- j:
			return nil
		case <-s.done:
		}
	}
	<-s.done
	return errGone
}

// claim takes the registry's mutex so that a session is never parked as idle
// just as a request reaches it.
func (s *session) claim() bool {
	s.registry.mu.Lock()
	defer s.registry.mu.Unlock()
	select {
	case s.busy <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s *session) awaitClaim(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, steerWait)
	defer cancel()
	select {
	case s.busy <- struct{}{}:
		return true
	case <-s.ctx.Done():
	case <-ctx.Done():
	}
	return false
}

func (s *session) run(first *job) {
	s.job = first
	s.registry.Changed()
	end := s.begin()
	for end == nil {
		end = s.next()
	}
	s.close(end)
}

// begin takes the workspace and serves the first job.
func (s *session) begin() *ending {
	var err error
	if s.workspace, err = s.cli.Claim(s.ctx, s.id); errors.Is(err, grok.ErrInUse) {
		err = turn.Refuse(turn.Concurrent)
	}
	if err == nil && s.resumed {
		err = s.recover()
	}
	if err != nil {
		return s.failedToStart(err)
	}
	return s.serve()
}

// next waits for one thing to happen and deals with it.
func (s *session) next() *ending {
	if s.ctx.Err() != nil {
		return s.stopped()
	}
	var hungUp <-chan struct{}
	if s.job != nil {
		hungUp = s.job.ctx.Done()
	}
	select {
	case s.job = <-s.jobs:
		return s.serve()
	case event, open := <-s.agent.Events():
		if !open {
			return s.died()
		}
		s.heard = time.Now()
		return s.handle(event)
	case call := <-s.host.Calls():
		return s.called(call)
	case <-s.quiet.C:
		return s.reportCalls()
	case <-hungUp:
		return s.interrupt()
	case <-s.reconfigured:
		s.arm()
		return nil
	case <-s.barred:
		return s.letGo()
	case <-s.expiry.C:
		return s.expired()
	case <-s.ctx.Done():
		return s.stopped()
	}
}

func (s *session) expired() *ending {
	_, settings := s.registry.configuration()
	switch {
	case s.prompt == nil:
		return &ending{reason: turn.Parked, outcome: telemetry.Reaped}
	case s.job == nil:
		return &ending{reason: turn.ToolWaitExpired, outcome: telemetry.Reaped}
	case time.Since(s.heard) >= settings.Silence:
		return s.died()
	default:
		s.arm()
		return nil
	}
}

// enter publishes a change of state and starts its timer.
func (s *session) enter(activity Activity) {
	s.heard = time.Now()
	s.show(func(v *View) { v.Activity, v.Since = activity, s.heard })
	s.arm()
}

func (s *session) arm() {
	_, settings := s.registry.configuration()
	s.show(func(v *View) {
		switch v.Activity {
		case Idle:
			v.ClosesAt = v.Since.Add(settings.Park)
		case WaitingForTool:
			v.ClosesAt = v.Since.Add(settings.ToolWait)
		case Thinking:
			v.ClosesAt = time.Time{}
		}
		s.expiry.Reset(time.Until(cmp.Or(v.ClosesAt, s.heard.Add(settings.Silence))))
	})
	s.registry.Changed()
}

func (s *session) show(change func(*View)) {
	s.registry.mu.Lock()
	defer s.registry.mu.Unlock()
	change(&s.view)
}

func (s *session) record(outcome telemetry.Outcome, reason turn.Reason) {
	event := s.counts.Having(s.view.Spent)
	event.Outcome, event.Reason = outcome, reason
	s.registry.record(event)
}

// save is a no-op for a conversation that cannot be resumed.
func (s *session) save() error {
	if !s.resumable() {
		return nil
	}
	return s.registry.shelf.save(s.id, s.saved)
}

// explain points to resumable mode where that would have avoided a refusal.
func (s *session) explain(f *turn.Failure) *turn.Failure {
	switch f.Reason {
	case turn.Parked, turn.ToolWaitExpired, turn.SessionDead, turn.SessionLost, turn.Interrupted, turn.Shutdown, turn.Capacity:
		if !s.resumable() {
			return f.Avoidable()
		}
	default:
	}
	return f
}
