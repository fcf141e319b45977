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
	"gateway/engine"
	"gateway/engine/config"
	"gateway/engine/control"
)

type setupCommands struct {
	Codex setupCodexCommand `cmd:"" help:"Write Codex's grok profile, for use with 'codex -p grok'."`
}

type setupCodexCommand struct {
	Resumable bool `xor:"undo-r" help:"Also switch to resumable mode (recommended)."`
	Default   bool `help:"Make Grok the default in config.toml, which the Codex app and IDE extension need."`
	Undo      bool `xor:"undo-r" help:"Take back everything that setup wrote, and keep the rest."`
}

func (setupCodexCommand) Help() string {
	return `It writes to $CODEX_HOME, or ~/.codex, and is safe to run again.

Examples:

	gateway setup codex --resumable
	gateway setup codex --default
	gateway setup codex --undo`
}

func (c setupCodexCommand) Run(inv *invocation) error {
	settings, err := config.Load(inv.settingsPath)
	if err != nil {
		return err
	}
	first := !codexsetup.Open(settings.StateDirectory).Done()
	if first && !c.Undo && !c.Resumable && inv.interactive() && settings.Providers[0].Sessions.Mode == config.Live {
		inv.printf("%s\n%s\n", control.ResumableGain, control.ResumablePrice)
		answer, ok := inv.ask("Use it? [Y/n]")
		if !ok {
			return errors.New("nothing was changed")
		}
		c.Resumable = answer == "" || answer == "y" || answer == "yes"
	}
	return inv.withGateway(func(g control.Gateway) error {
		done, err := control.SetUpCodex.Call(inv.ctx, g, control.CodexSetup{
			Resumable: c.Resumable, Default: c.Default, Undo: c.Undo, Home: codexsetup.Home(),
		})
		if err == nil {
			inv.printf("%s\n", done)
		}
		return err
	})
}

func (s *service) setUpCodex(ctx context.Context, in control.CodexSetup) (string, error) {
	// A taken port does not stand in the way, but settings that cannot be read do.
	if err := s.engine.Reload(); err != nil && s.engine.Config() == nil {
		return "", err
	}
	defer s.inspectCodex()
	setup, home := codexsetup.Open(s.engine.Config().StateDirectory), cmp.Or(in.Home, codexsetup.Home())
	if in.Undo {
		restored, err := setup.Undo(ctx, home)
		if len(restored) == 0 {
			return "Codex has no set-up of the gateway's to undo.", err
		}
		return "Took the gateway's settings out of " + strings.Join(restored, " and ") + ".", err
	}
	target, err := s.codexTarget(ctx)
	if err != nil {
		return "", err
	}
	target.Steerable = target.Steerable || in.Resumable
	path, err := setup.Install(ctx, home, in.Default, target)
	if err == nil && in.Resumable {
		err = s.useResumable()
	}
	command := "codex -p grok"
	if in.Default {
		command = "codex"
	}
	return fmt.Sprintf("Wrote %s, for %s mode.\nWith the gateway running, start Codex with: %s",
		path, s.engine.Config().Providers[0].Sessions.Mode, command), err
}

func (s *service) useResumable() error {
	for _, p := range s.engine.Config().Providers {
		if p.Sessions.Mode != config.Resumable {
			p.Sessions.Mode = config.Resumable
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
		state.Default, state.Profile = state.Default || file.Default, state.Profile || file.Profile
	}
	if *s.codex.Swap(&state) != state {
		s.hub.Changed()
	}
}
