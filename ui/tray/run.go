//go:build cgo && (darwin || desktop)

package tray

import (
	"context"
	"runtime/debug"
	"time"

	"fyne.io/systray"

	"gateway/assets"
	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/menu"
)

const restAfter = time.Second

// Run shows the tray until ctx ends, and must be called from the main goroutine.
// It calls stop before the process can exit, which at a macOS logout happens
// without Run returning. Stop may be called more than once, but never by a panic.
func Run(ctx context.Context, p *Presenter, stop func()) {
	open := func() { p.Window.Show(intent.Intent{Verb: intent.Open}) }
	if prepare(ctx, open, p.AtLogin) {
		show(ctx, p, stop)
	} else {
		p.Follow(ctx, func(menu.Menu) {})
	}
	stop()
}

func show(ctx context.Context, p *Presenter, stop func()) {
	systray.Run(func() {
		started()
		bar := &bar{click: func(i intent.Intent) { p.Click(ctx, i) }}
		// An idle process collects no garbage for minutes, and would sit on it all.
		rest := time.AfterFunc(restAfter, debug.FreeOSMemory)
		go p.Follow(ctx, func(m menu.Menu) {
			bar.draw(m)
			if m.Icon.Activity == assets.Working {
				rest.Stop()
			} else {
				rest.Reset(restAfter)
			}
		})
		go func() {
			for range systray.TrayOpenedCh {
				_, _ = control.Look.Call(ctx, p.Gateway, control.None{}) // what it finds is pushed
			}
		}()
		context.AfterFunc(ctx, func() {
			stop() // first, because an open menu can hold up the main loop
			systray.Quit()
		})
	}, stop)
}
