package session

import (
	"slices"
	"time"

	"gateway/engine/resume"
	"gateway/engine/turn"
)

var activities = map[state]turn.Activity{queued: turn.Queued, thinking: turn.Thinking, waitingForTool: turn.WaitingForTool, idle: turn.Idle, asleep: turn.Idle}

// A View is what people may see of a session.
type View struct {
	resume.About
	ID        string
	Model     string
	Resumable bool
	Activity  turn.Activity
	HasSlot   bool
	Started   time.Time
	ClosesAt  time.Time // zero while it has a request in hand
	Context   int64     // tokens
}

// short is the id that people see and type.
func short(id string) string { return id[:8] }

// Views lists the sessions, oldest first.
func (r *Registry) Views() []View {
	r.mu.Lock()
	defer r.mu.Unlock()
	views := make([]View, 0, len(r.sessions))
	for _, s := range r.sessions {
		if s.state == arriving {
			continue
		}
		view := s.view
		view.Activity, view.HasSlot = activities[s.state], s.state.hasSlot()
		if closesAt := s.closesAt(r.settings); !closesAt.IsZero() {
			// Timers stand still while the machine sleeps, and the wall clock does not.
			view.ClosesAt = time.Now().Add(time.Until(closesAt))
		}
		views = append(views, view)
	}
	slices.SortFunc(views, func(a, b View) int { return a.Started.Compare(b.Started) })
	return views
}

// Saved lists the conversations that can be resumed and have no session here, the
// most recently used first.
func (r *Registry) Saved() []resume.Entry {
	entries := r.shelf.List(among(r.Views()))
	for i := range entries {
		entries[i].ID = short(entries[i].ID)
	}
	return entries
}

// among returns a test of whether a whole id is that of one of some sessions.
func among(views []View) func(id string) bool {
	return func(id string) bool {
		return slices.ContainsFunc(views, func(v View) bool { return v.ID == short(id) })
	}
}

// SavedIDs are the whole ids of all that can be resumed, as the store knows them.
func (r *Registry) SavedIDs() []string { return r.shelf.IDs() }
