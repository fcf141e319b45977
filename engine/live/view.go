package live

import (
	"slices"
	"time"

	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// Activity is what a session is doing.
type Activity uint8

// The activities.
const (
	Thinking Activity = iota
	WaitingForTool
	Idle
)

// A View is what people may see of a session.
type View struct {
	ID        string
	Project   string // a folder's name, which is never written to disk
	Model     string
	Resumable bool
	Activity  Activity
	Started   time.Time
	Since     time.Time // when Activity began
	ClosesAt  time.Time // zero while it is thinking
	Context   int64     // tokens
	Spent     turn.Spend
}

// idOf names a conversation's workspace and its saved state.
func idOf(key ended.Key) string { return string(key[:32]) }

// short is the id that people see and type.
func short(id string) string { return id[:8] }

// Views lists the sessions, oldest first.
func (r *Registry) Views() []View {
	r.mu.Lock()
	defer r.mu.Unlock()
	views := make([]View, 0, len(r.sessions))
	for _, s := range r.sessions {
		view := s.view
		if !view.ClosesAt.IsZero() {
			// Timers stand still while the machine sleeps, and the wall clock does not.
			view.ClosesAt = time.Now().Add(time.Until(view.ClosesAt))
		}
		views = append(views, view)
	}
	slices.SortFunc(views, func(a, b View) int { return a.Started.Compare(b.Started) })
	return views
}

// Parked lists the conversations that can be resumed and have no session here,
// the most recently used first.
func (r *Registry) Parked() []Parked {
	running := r.Views()
	return slices.DeleteFunc(r.shelf.list(), func(p Parked) bool {
		return slices.ContainsFunc(running, func(v View) bool { return v.ID == p.ID })
	})
}
