// Package tray keeps the menu bar's icon and menu in step with a gateway, and
// acts on clicks. Only the files that need cgo know of systray.
package tray

import (
	"context"
	"sync/atomic"
	"time"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/menu"
	"gateway/ui/words"
)

// A Window takes the intents that need a screen.
type Window interface {
	Show(intent.Intent)
	// Failed reports whether the last attempt to show it went wrong.
	Failed() bool
}

// A Presenter is the tray, short of the drawing.
type Presenter struct {
	Gateway control.Gateway
	Window  Window
	// Notify must not block.
	Notify func(title, body string)
	Copy   func(text string) error
	// AtLogin is set when the desktop started the app, and not the user.
	AtLogin bool

	status   atomic.Pointer[control.Status]
	notified int // the highest Seq that has been seen
}

// Follow draws the menu now and whenever it changes, until ctx ends. With
// nothing on show that ages, it holds no timer.
func (p *Presenter) Follow(ctx context.Context, draw func(menu.Menu)) {
	changes := make(chan control.Status)
	go func() {
		_ = p.Gateway.Watch(ctx, func(status control.Status) { // a hub's watch ends only with ctx
			select {
			case changes <- status:
			case <-ctx.Done():
			}
		})
	}()
	var stale <-chan time.Time
	for {
		select {
		case status := <-changes:
			if p.status.Swap(&status) == nil && firstRun(status) {
				p.Window.Show(intent.Intent{Verb: intent.Open})
			}
			p.announce(status.Notices)
		case <-stale:
		case <-ctx.Done():
			return
		}
		m := menu.Build(*p.status.Load(), time.Now())
		stale = nil
		if !m.Stale.IsZero() {
			stale = time.After(time.Until(m.Stale))
		}
		draw(m)
	}
}

func firstRun(status control.Status) bool {
	return len(status.Providers) > 0 && !status.Providers[0].SignedIn && !status.Codex.IsSetUp()
}

func (p *Presenter) announce(notices []control.Notice) {
	seen := p.notified
	for _, n := range notices {
		if n.Seq > seen && n.Notify && !n.Resolved {
			p.Notify(words.Join(words.Plain(n.Title), words.Shorten(n.Project, 30)), words.Prose(n.Detail))
		}
		p.notified = max(p.notified, n.Seq)
	}
}

// Click acts on a row of a menu that Follow drew, and returns when it is done.
func (p *Presenter) Click(ctx context.Context, i intent.Intent) {
	status := *p.status.Load()
	switch {
	case i.Verb == "":
	case i.Verb == intent.CopyEndpoint:
		if p.Copy(status.Endpoint) != nil {
			p.Window.Show(i) // a window has a clipboard of its own
		}
	// A window that cannot open must not leave the app impossible to quit.
	case i.NeedsWindow(status) && (i.Verb != intent.Quit || !p.Window.Failed()):
		p.Window.Show(i)
	default:
		if outcome, err := i.Perform(ctx, p.Gateway, status); err != nil {
			p.report(intent.Failure(err))
		} else if outcome != "" {
			p.Notify(menu.Name, outcome)
		}
	}
}

// report prefers the window, because notifications may be switched off.
func (p *Presenter) report(failure intent.Intent) {
	if p.Window.Failed() {
		p.Notify(intent.FailureTitle, failure.Target)
	} else {
		p.Window.Show(failure)
	}
}
