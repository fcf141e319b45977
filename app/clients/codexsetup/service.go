package codexsetup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gateway/engine"
	"gateway/engine/client/codex"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/server"
)

// A Service sets Codex up for a running engine, and keeps what it wrote up to date.
type Service struct {
	engine       *engine.Engine
	settingsPath string
	changed      func()
	state        atomic.Pointer[control.Codex]
	// settingUp is held for a whole set-up or refresh, so that a refresh never sees the
	// files of one mode with the settings of another.
	settingUp sync.Mutex
}

// Serve answers the hub's operations for Codex.
func Serve(hub *control.Hub, e *engine.Engine, settingsPath string) *Service {
	s := &Service{engine: e, settingsPath: settingsPath, changed: hub.Changed}
	s.state.Store(new(control.Codex))
	control.SetUpCodex.Handle(hub, s.setUp)
	control.SwitchCodexApp.Handle(hub, s.switchApp)
	return s
}

// State is what the last Inspect found.
func (s *Service) State() control.Codex { return *s.state.Load() }

// Codex lists only the chats of the provider in use.
const (
	chatsAfterSetUp = "Your chats with the provider %q leave Codex's list, but none is deleted. " +
		"`gateway setup codex --undo` brings them back."
	chatsAfterUndo = "Your chats with Grok leave Codex's list, but none is deleted. " +
		"Setting Codex up again brings them back. Chats with your own provider are listed again."
)

func (s *Service) setUp(ctx context.Context, in control.CodexSetup) (done control.CodexOutcome, err error) {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	// A taken port does not stand in the way, but settings that cannot be read do.
	if err := s.engine.Reload(); err != nil && s.engine.Config() == nil {
		return done, err
	}
	defer s.Inspect()
	setup, home := Open(s.engine.Config().StateDirectory), cmp.Or(in.Home, Home())
	if in.Undo {
		return undo(ctx, setup, home)
	}
	target, err := s.target(ctx)
	if err != nil {
		return done, err
	}
	installed, err := setup.Install(ctx, home, in.Default, target)
	if err == nil {
		err = s.useMode(in.Mode)
	}
	if err != nil {
		return done, err
	}
	s.update(ctx, setup) // both files follow the mode
	done.Summary = fmt.Sprintf("Wrote %s, for %s mode.", installed.Path, s.engine.Config().Providers[0].Sessions.Mode)
	done.Command = control.Codex{Default: in.Default}.Command()
	if installed.Displaced != "" {
		done.Chats = fmt.Sprintf(chatsAfterSetUp, installed.Displaced)
	}
	switch err := installed.Verify(ctx, cmp.Or(in.Program, FindCodex())); {
	case errors.Is(err, ErrNotAsked):
		done.Summary += " No working Codex was found to check it with."
	case err != nil:
		return done, fmt.Errorf("the set-up is written, but %w; fix or remove that setting, and set up again", err)
	}
	return done, nil
}

func undo(ctx context.Context, setup Setup, home string) (done control.CodexOutcome, err error) {
	restored, err := setup.Undo(ctx, home)
	if len(restored) > 0 {
		done.Summary = "Took the gateway's settings out of " + strings.Join(restored, " and ") + "."
		done.Chats = chatsAfterUndo
	} else if err == nil {
		done.Summary = "Codex has no set-up of the gateway's to undo."
	}
	return done, err
}

// useMode applies the Mode of a control.CodexSetup.
func (s *Service) useMode(mode config.Mode) error {
	set := config.SetMode
	if mode == "" {
		set, mode = config.SetMissingMode, config.Resumable
	}
	err := set(s.settingsPath, mode)
	if err == nil {
		_ = s.engine.Reload() // the mode applies even if the port is taken, which the status shows
	}
	return err
}

func (s *Service) target(ctx context.Context) (Target, error) {
	settings := s.engine.Config()
	token, err := server.Token(ctx, settings.StateDirectory)
	models := s.engine.Models(ctx)
	return Target{
		// While a new port is taken, the gateway still serves on the old one.
		Endpoint: cmp.Or(s.engine.Endpoint(), settings.Endpoint()), Token: token,
		Models: models, Catalog: codex.Catalog(models),
		Steerable: !slices.ContainsFunc(settings.Providers, func(p config.Provider) bool { return p.Sessions.Mode != config.Resumable }),
	}, err
}

// Refresh carries a change of port, mode or models into what was written.
func (s *Service) Refresh() {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	defer s.Inspect()
	settings := s.engine.Config()
	if settings == nil { // they have never loaded
		return
	}
	if setup := Open(settings.StateDirectory); setup.Done() {
		s.update(context.Background(), setup)
	}
}

func (s *Service) update(ctx context.Context, setup Setup) {
	err := setup.Refresh(ctx, func() (Target, error) { return s.target(ctx) })
	if err != nil {
		slog.Warn("Codex's set-up could not be updated; run `gateway setup codex`", "error", err)
	}
}

// Inspect reads how Codex is set up.
func (s *Service) Inspect() {
	settings := s.engine.Config()
	if settings == nil {
		return
	}
	state := control.Codex{KeepsMode: config.NamesMode(s.settingsPath), Missing: FindCodex() == ""}
	for _, file := range Open(settings.StateDirectory).Installed() {
		state.Default, state.Profile = state.Default || file.Default, state.Profile || !file.Default
	}
	if *s.state.Swap(&state) != state {
		s.changed()
	}
}
