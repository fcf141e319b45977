package session

import (
	"cmp"
	"slices"
	"time"

	"gateway/engine/turn"
)

// slots counts the sessions that have a slot, and those of them that are closing.
// The caller holds mu.
func (r *Registry) slots() (taken, leaving int) {
	for _, s := range r.sessions {
		if s.state.hasSlot() {
			taken++
			if s.ctx.Err() != nil {
				leaving++
			}
		}
	}
	return taken, leaving
}

// takeSlot returns once the session is thinking. With every slot in use, a
// resumable conversation waits its turn and a strict one is refused.
func (s *session) takeSlot() error {
	r := s.registry
	_, settings := r.configuration()
	defer r.Changed()
	r.lineUp(func() {
		s.asked, r.queue = s.job.arrived, append(r.queue, s)
		slices.SortStableFunc(r.queue, func(a, b *session) int {
			return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.asked.Compare(b.asked))
		})
	})
	defer r.lineUp(func() { r.queue = slices.DeleteFunc(r.queue, func(other *session) bool { return other == s }) })
	// Time alone can make a session count as abandoned.
	limit, again := time.After(settings.Queue), time.NewTicker(max(settings.Abandoned/60, 10*time.Millisecond))
	defer again.Stop()
	for {
		prospect, changed := s.trySlot()
		switch {
		case prospect == seated:
			return nil
		case prospect == full && !s.resumable():
			return turn.ErrCapacity
		case prospect == full && s.state != queued:
			s.enter(queued)
		}
		select {
		case <-changed:
		case <-again.C:
		case <-limit:
			if prospect == full {
				return turn.ErrCapacity.Saying("Every session has been at work for %.0f minutes, so send the message again or raise the limit (grokSessions.max).",
					settings.Queue.Minutes())
			}
			limit = time.After(time.Second)
		case <-s.job.ctx.Done():
			return turn.ErrInterrupted
		case <-s.ctx.Done():
			return s.stopped()
		}
	}
}

// rank puts chats ahead of scripts, which name no conversation and may come in hundreds.
func (s *standing) rank() int { return min(len(s.view.Name), 1) }

func (r *Registry) lineUp(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.announce()
}

// A prospect is how a session stands for a slot.
type prospect uint8

const (
	seated prospect = iota
	soon            // another session is closing
	full
)

func (s *session) trySlot() (_ prospect, changed <-chan struct{}) {
	r := s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	taken, leaving := r.slots()
	place, free := slices.Index(r.queue, s), r.settings.Max-taken
	if place < free {
		r.queue = slices.Delete(r.queue, place, place+1)
		s.enterLocked(thinking)
		return seated, nil
	}
	if place < free+leaving {
		return soon, r.changed
	}
	victim := r.victim()
	if victim == nil {
		return full, r.changed
	}
	victim.stop(&ending{why: turn.ErrMadeRoom})
	return soon, r.changed
}

// victim is the session that gives up its slot, if any can: of those that can be
// resumed and are doing nothing, a script's single exchange, or else the one that has
// waited longest.
func (r *Registry) victim() (victim *session) {
	for _, s := range r.sessions {
		spare := s.state == idle || s.state == waitingForTool && (r.seemsAbandoned(s) || r.waitsForQueued(s))
		if spare && s.view.Resumable && s.ctx.Err() == nil && (victim == nil || s.goesBefore(&victim.standing)) {
			victim = s
		}
	}
	return victim
}

// seemsAbandoned reports whether a session's calls may never be answered. A caller that
// has yet to answer any may have wanted only their arguments. It gets a moment if it is a
// script, and none if it forced the call or a request has waited as long as a tool is given.
func (r *Registry) seemsAbandoned(s *session) bool {
	patience := r.settings.Abandoned
	switch {
	case s.view.Passing, s.branched:
		return true
	case !s.firstStep:
	case slices.ContainsFunc(r.queue, func(waiter *session) bool { return time.Since(waiter.asked) >= patience }):
		return true
	case s.view.Name != "":
		patience /= 20
	}
	return time.Since(s.since) >= patience
}

func (s *standing) goesBefore(other *standing) bool {
	if s.view.Passing != other.view.Passing {
		return s.view.Passing
	}
	return s.since.Before(other.since)
}

// waitsForQueued reports whether a sub-agent of the session needs a slot. The
// session's tool is then most likely a wait for that very sub-agent.
func (r *Registry) waitsForQueued(parent *session) bool {
	return slices.ContainsFunc(r.queue, func(s *session) bool { return s.view.Parent == parent.view.ID })
}
