package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"gateway/app/codexsetup"
	"gateway/engine/client/codex"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/server"
)

// Codex lists only the chats of the provider in use.
const (
	chatsAfterSetUp = "Your chats with the provider %q leave Codex's list, but none is deleted. " +
		"`gateway setup codex --undo` brings them back."
	chatsAfterUndo = "Your chats with Grok leave Codex's list, but none is deleted. " +
		"Setting Codex up again brings them back. Chats with your own provider are listed again."
)

func (s *service) setUpCodex(ctx context.Context, in control.CodexSetup) (done control.CodexOutcome, err error) {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	// A taken port does not stand in the way, but settings that cannot be read do.
	if err := s.engine.Reload(); err != nil && s.engine.Config() == nil {
		return done, err
	}
	defer s.inspectCodex()
	setup, home := codexsetup.Open(s.engine.Config().StateDirectory), cmp.Or(in.Home, codexsetup.Home())
	if in.Undo {
		return undoCodex(ctx, setup, home)
	}
	target, err := s.codexTarget(ctx)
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
	s.updateCodex(ctx, setup) // both files follow the mode
	done.Summary = fmt.Sprintf("Wrote %s, for %s mode.", installed.Path, s.engine.Config().Providers[0].Sessions.Mode)
	done.Command = control.Codex{Default: in.Default}.Command()
	if installed.Displaced != "" {
		done.Chats = fmt.Sprintf(chatsAfterSetUp, installed.Displaced)
	}
	switch err := installed.Verify(ctx, cmp.Or(in.Program, codexsetup.FindCodex())); {
	case errors.Is(err, codexsetup.ErrNotAsked):
		done.Summary += " No working Codex was found to check it with."
	case err != nil:
		return done, fmt.Errorf("the set-up is written, but %w; fix or remove that setting, and set up again", err)
	}
	return done, nil
}

func undoCodex(ctx context.Context, setup codexsetup.Setup, home string) (done control.CodexOutcome, err error) {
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
func (s *service) useMode(mode config.Mode) (err error) {
	if mode == "" {
		err = config.SetMissingMode(s.inv.settingsPath, config.Resumable)
	} else {
		err = config.SetMode(s.inv.settingsPath, mode)
	}
	if err == nil {
		_ = s.engine.Reload() // the mode applies even if the port is taken, which the status shows
	}
	return err
}

func (s *service) codexTarget(ctx context.Context) (codexsetup.Target, error) {
	settings := s.engine.Config()
	token, err := server.Token(ctx, settings.StateDirectory)
	models := s.engine.Models(ctx)
	return codexsetup.Target{
		// While a new port is taken, the gateway still serves on the old one.
		Endpoint: cmp.Or(s.engine.Endpoint(), settings.Endpoint()), Token: token,
		Models: models, Catalog: codex.Catalog(models),
		Steerable: !slices.ContainsFunc(settings.Providers, func(p config.Provider) bool { return p.Sessions.Mode != config.Resumable }),
	}, err
}

// refreshCodex carries a change of port, mode or models into what was written.
func (s *service) refreshCodex() {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	defer s.inspectCodex()
	if setup := codexsetup.Open(s.engine.Config().StateDirectory); setup.Done() {
		s.updateCodex(context.Background(), setup)
	}
}

func (s *service) updateCodex(ctx context.Context, setup codexsetup.Setup) {
	err := setup.Refresh(ctx, func() (codexsetup.Target, error) { return s.codexTarget(ctx) })
	if err != nil {
		slog.Warn("Codex's set-up could not be updated; run `gateway setup codex`", "error", err)
	}
}

func (s *service) inspectCodex() {
	settings := s.engine.Config()
	if settings == nil {
		return
	}
	state := control.Codex{KeepsMode: config.NamesMode(s.inv.settingsPath), Missing: codexsetup.FindCodex() == ""}
	for _, file := range codexsetup.Open(settings.StateDirectory).Installed() {
		state.Default, state.Profile = state.Default || file.Default, state.Profile || !file.Default
	}
	if *s.codex.Swap(&state) != state {
		s.hub.Changed()
	}
}
