package window

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
)

// A rig is a window on a gateway that only records what it is asked. The test's
// goroutine stands in for the toolkit's.
type rig struct {
	testing.TB
	w      *Window
	hub    *control.Hub
	status atomic.Pointer[control.Status]
	posted chan func()
	calls  chan string
}

func healthy(sessions int) control.Status {
	p := control.Provider{
		ID: "grok", Label: "Grok", CLI: control.CLI{Path: "/bin/grok"}, SignedIn: true, Email: "a@example.test", EndedRecords: new(3),
		Mode: control.Live, Settings: control.Sessions{Mode: control.Live, Max: 16, ParkMinutes: 30, ToolWaitMinutes: 25},
		Capacity: control.Capacity{Max: 16, Live: sessions, Remaining: 16 - sessions},
		Saved:    []control.Saved{{ID: "c1", LastUsed: time.Now()}},
	}
	for i := range sessions {
		p.Sessions = append(p.Sessions, control.Session{ID: fmt.Sprint("s", i), Project: strings.Repeat("long-name-", 20), State: turn.Idle, HasSlot: true})
	}
	return control.Status{Codex: control.Codex{Profile: true}, Providers: []control.Provider{p}}
}

func record[In, Out any](r *rig, name string, op control.Op[In, Out], out Out) {
	op.Handle(r.hub, func(_ context.Context, in In) (Out, error) {
		r.calls <- fmt.Sprint(name, " ", in)
		return out, nil
	})
}

func open(t testing.TB, status control.Status) *rig {
	r := &rig{TB: t, posted: make(chan func(), 100), calls: make(chan string, 100)}
	r.hub = control.NewHub(func() control.Status { return *r.status.Load() })
	record(r, "end", control.EndSession, control.None{})
	record(r, "forget", control.Forget, 1)
	record(r, "forget parked", control.ForgetSaved, 1)
	record(r, "clear", control.ClearRecords, control.Cleared{})
	record(r, "set", control.SetSessions, control.None{})
	record(r, "login", control.StartLogin, control.None{})
	record(r, "cancel", control.CancelLogin, control.None{})
	record(r, "codex", control.SetUpCodex, control.CodexOutcome{Summary: "Wrote it."})
	r.w = New(t.Context(), test.NewTempApp(t), Host{
		Gateway: r.hub, Post: func(f func()) { r.posted <- f }, OpenBrowser: func(url string) { r.calls <- "browse " + url },
	})
	r.set(status)
	r.w.Handle(intent.Intent{Verb: intent.Open})
	return r
}

func (r *rig) set(status control.Status) {
	r.status.Store(&status)
	r.hub.Changed()
	r.w.SetStatus(status)
}

// onShow lists the widgets of type T that can be reached: a dialog hides the rest.
func onShow[T fyne.CanvasObject](r *rig) (found []T) {
	var walk func(...fyne.CanvasObject)
	walk = func(objects ...fyne.CanvasObject) {
		for _, o := range visible(objects) {
			switch o := o.(type) {
			case *fyne.Container:
				walk(o.Objects...)
			case *container.Scroll:
				walk(o.Content)
			case *widget.PopUp:
				walk(o.Content)
			case T:
				found = append(found, o)
			}
		}
	}
	if top := r.w.native.Canvas().Overlays().Top(); top != nil {
		walk(top)
	} else {
		walk(r.w.native.Content())
	}
	return found
}

func (r *rig) button(label string) *button {
	for _, b := range onShow[*button](r) {
		if b.Text == label {
			return b
		}
	}
	return nil
}

func (r *rig) tap(label string) {
	r.Helper()
	if r.button(label) == nil {
		r.Fatalf("there is no button %q", label)
	}
	test.Tap(r.button(label))
}

func (r *rig) press(key fyne.KeyName) {
	r.w.native.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: key})
}

// see runs what is posted until the words are on show.
func (r *rig) see(words string) {
	r.Helper()
	for {
		var all strings.Builder
		for _, t := range onShow[*text](r) {
			all.WriteString(t.segment.Text + "\n")
		}
		if strings.Contains(all.String(), words) {
			return
		}
		select {
		case f := <-r.posted:
			f()
		case <-time.After(time.Minute):
			r.Fatalf("%q is not in:\n%s", words, &all)
		}
	}
}

func (r *rig) called(want string) {
	r.Helper()
	select {
	case got := <-r.calls:
		if got != want {
			r.Fatalf("got the call %q, want %q", got, want)
		}
	case <-time.After(time.Minute):
		r.Fatalf("no call %q", want)
	}
}
