package live

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"gateway/engine/ended"
	"gateway/engine/telemetry"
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

// Project is the name of the folder that a request is working in, made fit for
// a menu or a terminal.
func Project(req *turn.Request) string {
	folder := req.History.Folder()
	if folder == "" {
		return ""
	}
	return fmt.Sprintf("%.80s", strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, path.Base(folder)))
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

// End closes the session with an id, and counts it if there was one.
func (r *Registry) End(id string) (int, error) {
	return r.stopAll(func(s *session) *ending {
		switch {
		case s.view.ID != id:
			return nil
		case s.isIdle():
			return &ending{reason: turn.Parked, outcome: telemetry.Closed}
		default:
			return &ending{reason: turn.Interrupted, outcome: telemetry.Interrupted}
		}
	})
}

// EndIdle closes every session whose turn is finished, and counts them.
func (r *Registry) EndIdle() (int, error) {
	return r.stopAll(func(s *session) *ending {
		if !s.isIdle() {
			return nil
		}
		return &ending{reason: turn.Parked, outcome: telemetry.Closed}
	})
}

// Close ends every session and admits no more.
func (r *Registry) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	_, _ = r.stopAll(func(*session) *ending { return &ending{reason: turn.Shutdown, outcome: telemetry.Closed} })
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
		if <-s.done; s.unrecorded != nil {
			err = fmt.Errorf("the slot is free, but its record will be written later, because the store cannot be used now: %w", s.unrecorded)
		}
	}
	return len(stopped), err
}

// Parked lists the conversations that can be resumed and have no session here,
// the most recently used first.
func (r *Registry) Parked() []Parked {
	running := r.Views()
	return slices.DeleteFunc(r.shelf.list(), func(p Parked) bool {
		return slices.ContainsFunc(running, func(v View) bool { return v.ID == p.ID })
	})
}

// Forget deletes the resumable conversation with an id, or all of them if the
// id is empty, together with the transcripts. It returns how many went.
func (r *Registry) Forget(ctx context.Context, id string) (int, error) {
	chosen := func(candidate string) bool { return id == "" || short(candidate) == id }
	forgotten := slices.DeleteFunc(r.shelf.ids(), func(candidate string) bool { return !chosen(candidate) })
	_, _ = r.stopAll(func(s *session) *ending {
		if !s.view.Resumable || !chosen(s.view.ID) {
			return nil
		}
		return &ending{reason: turn.Parked, outcome: telemetry.Closed, final: true}
	})
	busy, err := r.sweep(ctx, forgotten, chosen)
	busy = slices.DeleteFunc(busy, func(candidate string) bool { return !slices.Contains(forgotten, candidate) })
	if err == nil && len(busy) > 0 {
		for i := range busy {
			busy[i] = short(busy[i])
		}
		err = fmt.Errorf("in use by a running gateway, so end it there first: %s", strings.Join(busy, ", "))
	}
	return len(forgotten) - len(busy), err
}

// Sweep removes what dead gateways left behind, and resumable conversations
// that have gone unused for the length of the retention.
func (r *Registry) Sweep(ctx context.Context) error {
	_, err := r.sweep(ctx, slices.DeleteFunc(r.shelf.ids(), func(id string) bool { return !r.shelf.expired(id) }), r.shelf.expired)
	return err
}

func (r *Registry) sweep(ctx context.Context, ids []string, drop func(id string) bool) (busy []string, err error) {
	cli, _ := r.configuration()
	defer r.Changed()
	return cli.Sweep(ctx, ids, func(id string) (keep bool) {
		if r.shelf.has(id) && drop(id) {
			r.shelf.remove(id)
		}
		return r.shelf.has(id)
	})
}
