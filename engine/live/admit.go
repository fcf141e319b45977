package live

import (
	"context"
	"errors"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// admit starts a session for a job, or says why not. A refusal leaves no trace.
func (r *Registry) admit(key ended.Key, j *job) error {
	s, err := r.prepare(key, j)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(j.ctx, private.LockWait)
	defer cancel()
	select {
	case r.admitting <- struct{}{}:
		defer func() { <-r.admitting }()
	case <-ctx.Done():
		return turn.Refuse(turn.StoreUnavailable)
	}
	if r.find(key) != nil {
		return errGone
	}
	if !r.hasRoom() {
		return r.refuse(ctx, s, turn.Refuse(turn.Capacity))
	}
	if err := r.reserve(ctx, s); err != nil {
		return err
	}
	if err := r.seat(s, j); err != nil {
		_ = r.Store.End(context.WithoutCancel(ctx), key, s.endedAs) // replayed later on failure
		return err
	}
	return nil
}

// prepare makes the session that would serve a job, and checks that it could.
func (r *Registry) prepare(key ended.Key, j *job) (*session, error) {
	cli, settings := r.configuration()
	s := newSession(r, key, cli, settings.Rules)
	if err := s.load(j.req); err != nil {
		return nil, err
	}
	_, err := s.plan(j)
	if f, ok := errors.AsType[*turn.Failure](err); ok && f.Reason == turn.SessionMissing {
		if s.rules == continuity.Strict && j.req.Parent != "" {
			f = f.Avoidable()
		}
		return nil, r.refuse(j.ctx, s, f)
	}
	if err == nil {
		_, err = cli.Find()
	}
	return s, err
}

// refuse prefers the reason that a conversation ended to the given one.
func (r *Registry) refuse(ctx context.Context, s *session, otherwise *turn.Failure) error {
	reason, err := r.Store.Lookup(ctx, s.key)
	switch {
	case reason == ended.Live && r.find(s.key) != nil:
		return errGone
	case err == nil && reason != "" && !s.resumed:
		return s.explain(ended.Refusal(reason, nil))
	default:
		return s.explain(otherwise)
	}
}

func (r *Registry) reserve(ctx context.Context, s *session) error {
	take := r.Store.Reserve
	if s.resumed {
		take = r.Store.Resume
	}
	reason, err := take(ctx, s.key)
	if err != nil || reason == ended.Live || reason != "" && !s.resumed {
		return s.explain(ended.Refusal(reason, err))
	}
	s.endedAs = reason
	return nil
}

// seat gives a session its slot and starts it.
func (r *Registry) seat(s *session, j *job) error {
	for {
		victim, room := r.evict()
		if !room {
			return turn.Refuse(turn.Capacity)
		}
		if victim == nil {
			break
		}
		<-victim.done
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return turn.Refuse(turn.Shutdown)
	}
	r.sessions[s.key] = s
	go s.run(j)
	return nil
}

func (r *Registry) hasRoom() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, room := r.victim()
	return room
}

// evict stops the victim, if there must be one.
func (r *Registry) evict() (victim *session, room bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	victim, room = r.victim()
	if victim != nil && victim.ctx.Err() == nil {
		victim.stop(&ending{reason: turn.Parked, outcome: telemetry.Reaped})
	}
	return victim, room
}

// victim reports whether a newcomer can have a slot, and which session, if any,
// must give it up first: the longest idle of those that can be resumed. The
// caller holds mu.
func (r *Registry) victim() (victim *session, room bool) {
	if len(r.sessions) < r.settings.Max {
		return nil, true
	}
	spare := 0
	for _, s := range r.sessions {
		if s.ctx.Err() != nil {
			return s, true // already on its way out
		}
		abandoned := s.view.Activity == WaitingForTool && len(s.busy) == 0 && time.Since(s.view.Since) >= r.settings.Abandoned
		if s.resumable() && (s.isIdle() || abandoned) {
			spare++
			if victim == nil || s.view.Since.Before(victim.view.Since) {
				victim = s
			}
		}
	}
	if len(r.sessions)-spare >= r.settings.Max {
		return nil, false
	}
	return victim, true
}
