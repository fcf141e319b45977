package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"gateway/app/codexsetup"
	"gateway/engine"
	"gateway/engine/config"
	"gateway/engine/control"
)

func (s *service) setUpCodex(ctx context.Context, in control.CodexSetup) (done control.CodexOutcome, err error) {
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
	if in.Mode != "" {
		target.Steerable = in.Mode == config.Resumable
	}
	path, err := setup.Install(ctx, home, in.Default, target)
	if err == nil && in.Mode != "" {
		err = s.useMode(in.Mode)
	}
	if err != nil {
		return done, err
	}
	done.Summary = fmt.Sprintf("Wrote %s, for %s mode.", path, s.engine.Config().Providers[0].Sessions.Mode)
	done.Command = control.Codex{Default: in.Default}.Command()
	return done, nil
}

func undoCodex(ctx context.Context, setup codexsetup.Setup, home string) (done control.CodexOutcome, err error) {
	restored, err := setup.Undo(ctx, home)
	if len(restored) > 0 {
		done.Summary = "Took the gateway's settings out of " + strings.Join(restored, " and ") + "."
	} else if err == nil {
		done.Summary = "Codex has no set-up of the gateway's to undo."
	}
	return done, err
}

// useMode turns resumable mode on or off. Turning it off leaves other modes alone.
func (s *service) useMode(mode config.Mode) error {
	for _, p := range s.engine.Config().Providers {
		if (p.Sessions.Mode == config.Resumable) != (mode == config.Resumable) {
			p.Sessions.Mode = mode
			if err := s.engine.SetSessions(p.ID, p.Sessions); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *service) codexTarget(ctx context.Context) (codexsetup.Target, error) {
	settings := s.engine.Config()
	token, err := engine.Token(ctx, settings.StateDirectory)
	return codexsetup.Target{
		// While a new port is taken, the gateway still serves on the old one.
		Endpoint: cmp.Or(s.engine.Endpoint(), settings.Endpoint()), Token: token, Models: s.engine.Models(ctx),
		Steerable: !slices.ContainsFunc(settings.Providers, func(p config.Provider) bool { return p.Sessions.Mode != config.Resumable }),
	}, err
}

// refreshCodex carries a change of port, mode or models into what was written.
func (s *service) refreshCodex() {
	defer s.inspectCodex()
	setup := codexsetup.Open(s.engine.Config().StateDirectory)
	if !setup.Done() {
		return
	}
	ctx := context.Background()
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
	var state control.Codex
	for _, file := range codexsetup.Open(settings.StateDirectory).Installed() {
		state.Default, state.Profile = state.Default || file.Default, state.Profile || !file.Default
	}
	if *s.codex.Swap(&state) != state {
		s.hub.Changed()
	}
}
