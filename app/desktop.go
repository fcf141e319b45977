//go:build cgo && (darwin || desktop)

package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"gateway/app/autostart"
	"gateway/engine/control"
	"gateway/ui/desk"
	"gateway/ui/intent"
	"gateway/ui/launcher"
	"gateway/ui/locale"
	"gateway/ui/tray"
	"gateway/ui/window"
)

// Fyne has read the locale by now, since this package imports it.
func init() { locale.Restore() }

// appCommand is what runs when no command is given.
type appCommand struct {
	AtLogin bool `help:"The desktop is starting the app, so open no window in place of a missing tray."`
}

func (c appCommand) Run(inv *invocation) error {
	if !hasDisplay() {
		return serveInstead(inv, "there is no display")
	}
	err := c.runTray(inv)
	alertIfUnseen(err)
	return err
}

func (c appCommand) runTray(inv *invocation) error {
	command, err := inv.ownCommand()
	if err != nil {
		return err
	}
	child := launcher.New(append(slices.Clip(command), "window"), inv.errOut, func(err error) {
		desk.Notify("The window could not be shown", fmt.Sprintf("The gateway is still running (%v).", err))
	})
	s := newService(inv)
	login := autostart.For(command)
	if s.status().Demo {
		login = login.In(filepath.Dir(inv.settingsPath))
	}
	s.handleDesktop(child, login)
	ctx, stop, err := s.open()
	if errors.Is(err, control.ErrRunning) {
		return showRunning(inv)
	} else if err != nil {
		return err
	}
	dismissLookout := postLookout(command)
	if err := s.start(); err != nil {
		_, _ = fmt.Fprintln(inv.errOut, "gateway:", err) // the menu shows it too, and offers to try again
	}
	s.codex.Inspect()
	tray.Run(ctx, &tray.Presenter{Gateway: s.hub, Window: child, Notify: desk.Notify, Copy: desk.Copy, AtLogin: c.AtLogin},
		sync.OnceFunc(func() {
			dismissLookout()
			child.Close()
			stop()
		}))
	return nil
}

func (s *service) handleDesktop(child *launcher.Launcher, login autostart.Entry) {
	type none = control.None
	control.OpenWindow.Handle(s.hub, func(context.Context, none) (none, error) {
		child.Show(intent.Intent{Verb: intent.Open})
		return none{}, nil
	})
	s.launchAtLogin.Store(login.Enabled())
	control.SetLaunchAtLogin.Handle(s.hub, func(_ context.Context, on bool) (none, error) {
		defer s.hub.Changed()
		err := login.Set(on)
		s.launchAtLogin.Store(login.Enabled())
		return none{}, err
	})
}

func showRunning(inv *invocation) error {
	if _, err := control.OpenWindow.Call(inv.ctx, inv.socket(), control.None{}); err != nil {
		return fmt.Errorf("%w, and it has no menu bar; stop it first, or ask it with `gateway status`", control.ErrRunning)
	}
	inv.printf("Grok Gateway is already running, so its window was opened.\n")
	return nil
}

// windowCommand is the child that the app runs while its window is open.
type windowCommand struct{}

func (windowCommand) Run(inv *invocation) error {
	if !hasDisplay() {
		return errors.New("there is no display")
	}
	locale.NameLanguage() // Fyne reads it again to choose fonts
	return window.Run(inv.ctx, inv.socket(), launcher.Intents(inv.in), openBrowser)
}
