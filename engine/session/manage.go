package session

import (
	"context"
	"fmt"

	"gateway/engine/turn"
)

// End closes the session with an id, and counts it if there was one.
func (r *Registry) End(id string) (int, error) {
	return r.stopAll(func(s *session) *ending {
		if s.view.ID != id || s.state == arriving {
			return nil
		}
		return s.endByUser()
	})
}

// endByUser needs the registry's mutex.
func (s *session) endByUser() *ending {
	s.endedByUser.Store(true)
	if s.state.resting() {
		return &ending{why: turn.ErrEndedIdle}
	}
	return &ending{why: turn.ErrEndedWorking}
}

// Bar tells a conversation's session that its request was turned away unseen.
func (r *Registry) Bar(ctx context.Context, conversation string) {
	r.mu.Lock()
	s := r.sessions[r.Store.Key(conversation)]
	waiting := s != nil && s.state == waitingForTool
	r.mu.Unlock()
	if waiting {
		select {
		case s.barred <- struct{}{}:
		case <-s.done:
		case <-ctx.Done():
		}
	}
}

// EndIdle closes every session whose turn is finished, and counts them.
func (r *Registry) EndIdle() (int, error) {
	return r.stopAll(func(s *session) *ending {
		if !s.state.resting() {
			return nil
		}
		return s.endByUser()
	})
}

// Close ends every session and admits no more.
func (r *Registry) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	_, _ = r.stopAll(func(*session) *ending { return &ending{why: turn.ErrShutdown} })
}

// stopAll returns once the chosen sessions have freed their slots and written
// their records.
func (r *Registry) stopAll(choose func(*session) *ending) (count int, err error) {
	var stopped []*session
	r.mu.Lock()
	for _, s := range r.sessions {
		if end := choose(s); end != nil {
			s.stop(end)
			stopped = append(stopped, s)
		}
	}
	r.mu.Unlock()
	for _, s := range stopped {
		<-s.done
		if s.unrecorded != nil {
			err = fmt.Errorf("the slot is free, but its record will be written later, because the store cannot be used now: %w", s.unrecorded)
		}
	}
	return len(stopped), err
}
