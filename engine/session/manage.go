package session

import (
	"context"
	"fmt"

	"gateway/engine/turn"
)

// End stops the conversation with an id, and all that work for it, until its next
// message. It counts those that there were.
func (r *Registry) End(id string) (int, error) {
	family, saved := r.family(id)
	for _, id := range saved { // it may have given up its slot in mid-turn
		r.stopSaved(id)
	}
	count, err := r.stopAll(func(s *session) *ending {
		if !family[s.view.ID] || s.state == arriving {
			return nil
		}
		return s.endByUser()
	})
	return count + len(saved), err
}

// family is the ids of a conversation and its sub-agents, with the whole ids of
// those among them that have no session.
func (r *Registry) family(id string) (family map[string]bool, saved []string) {
	views := r.Views()
	entries := r.shelf.List(among(views))
	family = map[string]bool{id: true}
	for size := 0; size < len(family); {
		size = len(family)
		for _, v := range views {
			if family[v.Parent] {
				family[v.ID] = true
			}
		}
		for _, e := range entries {
			if family[e.Parent] {
				family[short(e.ID)] = true
			}
		}
	}
	for _, e := range entries {
		if family[short(e.ID)] {
			saved = append(saved, e.ID)
		}
	}
	return family, saved
}

// stopSaved is End for a conversation that has no session.
func (r *Registry) stopSaved(id string) {
	cli, _ := r.configuration()
	workspace, err := cli.Claim(context.Background(), id)
	if err != nil {
		return
	}
	defer workspace.Release()
	if saved, _ := r.shelf.Load(id); saved.State.Started() {
		saved.State.Stopped = true
		_ = r.shelf.Save(id, saved) // a conversation that cannot be saved cannot go on either
	}
}

// endByUser needs the registry's mutex.
func (s *session) endByUser() *ending {
	s.endedByUser.Store(true)
	if s.state.resting() {
		return &ending{why: turn.ErrEndedIdle}
	}
	return &ending{why: turn.ErrEndedWorking}
}

// ReleaseCalls tells a conversation's session that its request was turned away unseen.
func (r *Registry) ReleaseCalls(ctx context.Context, conversation string) {
	r.mu.Lock()
	s := r.sessions[r.Store.Key(conversation)]
	waiting := s != nil && s.state == waitingForTool
	r.mu.Unlock()
	if waiting {
		select {
		case s.turnedAway <- struct{}{}:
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

// Close ends every session and starts no more.
func (r *Registry) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	_, _ = r.stopAll(func(*session) *ending { return &ending{why: turn.ErrShutdown} })
	r.forgetPrivate()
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
