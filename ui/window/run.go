//go:build cgo && (darwin || desktop)

package window

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"gateway/assets"
	"gateway/engine/control"
	"gateway/ui/intent"
)

// Run shows the window until it is closed, the intents end or the gateway goes.
// It must be called from the main goroutine.
func Run(ctx context.Context, g control.Gateway, intents <-chan intent.Intent, openBrowser func(url string)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	statuses, gone := make(chan control.Status), make(chan error, 1)
	go func() { gone <- g.Watch(ctx, func(status control.Status) { statuses <- status }) }()
	var first control.Status
	select {
	case first = <-statuses:
	case err := <-gone:
		return err
	}

	app.SetMetadata(fyne.AppMetadata{ID: assets.AppID, Name: "Grok Gateway", Migrations: map[string]bool{"fyneDo": true}})
	a := app.New()
	// Once the toolkit has stopped, it would run these on the caller's goroutine.
	guarded := func(f func()) func() {
		return func() {
			if ctx.Err() == nil {
				f()
			}
		}
	}
	post := func(f func()) { fyne.Do(guarded(f)) }
	w := New(ctx, a, Host{Gateway: g, Post: post, OpenBrowser: openBrowser})
	w.SetStatus(first)
	w.Handle(<-intents)
	look := func() {
		go func() { _, _ = control.Look.Call(ctx, g, control.None{}) }() // what it finds is pushed
	}
	a.Lifecycle().SetOnEnteredForeground(look)
	w.native.SetOnClosed(func() {
		w.Finish()
		cancel()
	})
	w.native.SetMaster()
	w.native.CenterOnScreen()
	a.Lifecycle().SetOnStarted(func() {
		go func() {
			defer fyne.Do(a.Quit)
			for clock := time.Tick(30 * time.Second); ; {
				select {
				case status := <-statuses:
					fyne.DoAndWait(guarded(func() { w.SetStatus(status) })) // waiting lets changes merge
				case <-clock:
					post(w.redraw)
				case i, open := <-intents:
					if !open {
						return
					}
					post(func() {
						w.Handle(i)
						raise(w.native)
					})
				case <-gone: //nolint:errcheck // however the gateway went, there is nothing left to show
					return
				}
			}
		}()
		started(func() { post(w.quit) })
		raise(w.native)
		look()
	})
	w.native.ShowAndRun()
	return nil
}
