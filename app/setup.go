package app

import (
	"errors"

	"gateway/app/codexsetup"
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
	setup := control.CodexSetup{Default: c.Default, Undo: c.Undo, Home: codexsetup.Home()}
	if c.Resumable {
		setup.Mode = config.Resumable
	}
	return inv.withGateway(func(g control.Gateway) error {
		done, err := control.SetUpCodex.Call(inv.ctx, g, setup)
		if err != nil {
			return err
		}
		inv.printf("%s\n", done.Summary)
		if done.Command != "" {
			inv.printf("With the gateway running, start Codex with: %s\n", done.Command)
		}
		return nil
	})
}
