package tray

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/menu"
)

// A stage records, in order, all that a presenter does.
type stage struct {
	*Presenter
	hub    *control.Hub
	status atomic.Pointer[control.Status]
	events chan string
	failed bool
}

func (s *stage) Show(i intent.Intent) { s.events <- "window " + string(i.Verb) }
func (s *stage) Failed() bool         { return s.failed }

func follow(t *testing.T, status control.Status) *stage {
	s := &stage{events: make(chan string, 100)}
	s.status.Store(&status)
	s.hub = control.NewHub(func() control.Status { return *s.status.Load() })
	control.Quit.Handle(s.hub, func(context.Context, control.None) (control.None, error) {
		s.events <- "quit"
		return control.None{}, nil
	})
	s.Presenter = &Presenter{
		Gateway: s.hub, Window: s, Notify: func(title, _ string) { s.events <- "notify " + title },
		Copy: func(string) error { return errors.New("no clipboard") },
	}
	go s.Follow(t.Context(), func(menu.Menu) { s.events <- "draw" })
	return s
}

// after lets the fake clock run, and checks what happened meanwhile.
func (s *stage) after(t *testing.T, d time.Duration, want ...string) {
	t.Helper()
	<-time.After(d)
	synctest.Wait()
	var got []string
	for len(s.events) > 0 {
		got = append(got, <-s.events)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

var oneSession = control.Status{Providers: []control.Provider{{SignedIn: true, Sessions: []control.Session{{State: turn.Idle}}}}}

func TestEachNoticeNotifiesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := control.Notice{Seq: 1, Title: "first", Notify: true}
		s := follow(t, control.Status{Notices: []control.Notice{first}})
		s.after(t, time.Second, "notify first", "draw")
		s.status.Store(&control.Status{Notices: []control.Notice{first, {Seq: 3, Title: "quiet"}, {Seq: 2, Title: "second", Notify: true}}})
		s.hub.Changed()
		s.after(t, time.Second, "notify second", "draw")
	})
}

func TestTheClockRedrawsOnlyWhileThereAreSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		follow(t, control.Status{}).after(t, time.Hour, "draw")
		follow(t, oneSession).after(t, 2*time.Minute, "draw", "draw", "draw")
	})
}

func TestTheFirstRunOpensTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		follow(t, control.Status{Providers: []control.Provider{{}}}).after(t, time.Second, "window open", "draw")
	})
}

func TestClicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := follow(t, oneSession)
		s.after(t, time.Second, "draw")
		for _, verb := range []intent.Verb{"", intent.CopyEndpoint, intent.Reload, intent.Quit} {
			s.Click(t.Context(), intent.Intent{Verb: verb})
		}
		s.after(t, time.Second, "window copy-endpoint", "window show-failure", "window quit")
		s.failed = true
		s.Click(t.Context(), intent.Intent{Verb: intent.Reload})
		s.Click(t.Context(), intent.Intent{Verb: intent.Quit})
		s.after(t, time.Second, "notify That did not work", "quit")
	})
}
