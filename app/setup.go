package app

import (
	"gateway/app/clients/codexsetup"
	"gateway/engine/config"
	"gateway/engine/control"
)

type setupCommands struct {
	Codex     setupCodexCommand     `cmd:"" help:"Write Codex's grok profile, for use with 'codex -p grok'."`
	CLI       setupCLICommand       `cmd:"" name:"cli" help:"Install the tested release of the Grok CLI."`
	Resumable setupResumableCommand `cmd:"" help:"Switch to resumable mode, for every client."`
}

type setupResumableCommand struct{}

func (setupResumableCommand) Run(inv *invocation, g control.Gateway) error {
	return inv.useResumable(g, config.SetMode)
}

func (inv *invocation) useResumable(g control.Gateway, set func(path string, mode config.Mode) error) error {
	if err := set(inv.settingsPath, config.Resumable); err != nil {
		return err
	}
	inv.remark("Conversations are resumable from now on. %s", control.ResumablePrice)
	_, _ = control.Reload.Call(inv.ctx, g, control.None{}) // the mode applies even if the port is taken
	return nil
}

type setupCodexCommand struct {
	Live      bool `xor:"mode" help:"Switch to live mode, where Esc or a long pause ends a conversation."`
	Resumable bool `xor:"mode" help:"Switch to resumable mode, even if the settings name another."`
	Default   bool `help:"Make Grok the default in config.toml, which the Codex app and IDE extension need."`
	Undo      bool `xor:"mode" help:"Take back everything that setup wrote, and keep the rest."`
}

func (setupCodexCommand) Help() string {
	return `It writes to $CODEX_HOME, or ~/.codex, and is safe to run again. It chooses resumable mode, unless the settings name a mode.

Examples:

	gateway setup codex
	gateway setup codex --default
	gateway setup codex --undo`
}

func (c setupCodexCommand) Run(inv *invocation, g control.Gateway) error {
	// The gateway that does the work may have neither this shell's CODEX_HOME nor its PATH.
	setup := control.CodexSetup{Default: c.Default, Undo: c.Undo, Home: codexsetup.Home(), Program: codexsetup.FindCodex()}
	switch {
	case c.Live:
		setup.Mode = config.Live
	case c.Resumable:
		setup.Mode = config.Resumable
	}
	switches := !c.Undo && !c.Live && !config.NamesMode(inv.settingsPath)
	done, err := control.SetUpCodex.Call(inv.ctx, g, setup)
	if err != nil {
		return err
	}
	inv.printf("%s\n", done.Summary)
	if switches {
		inv.printf("%s\n%s\nFor live mode instead, run: gateway setup codex --live\n", control.ResumableGain, control.ResumablePrice)
	}
	if done.Chats != "" {
		inv.printf("%s\n", done.Chats)
	}
	if done.Command != "" {
		inv.printf("With the gateway running, start Codex with: %s\n", done.Command)
	}
	return nil
}
