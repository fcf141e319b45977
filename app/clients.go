package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"gateway/app/clients"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/server"
)

type claudeCommand struct {
	Args []string `arg:"" optional:"" help:"Claude Code's own arguments."`
}

func (c claudeCommand) Run(inv *invocation) error {
	if inv.interactive() {
		inv.remark("Auto mode and WebSearch are off, because both need Anthropic's servers.")
	}
	return inv.launch(clients.Claude, c.Args)
}

type opencodeCommand struct {
	Args []string `arg:"" optional:"" help:"opencode's own arguments."`
}

func (c opencodeCommand) Run(inv *invocation) error { return inv.launch(clients.Opencode, c.Args) }

// launch becomes a client, on Grok.
func (inv *invocation) launch(client clients.Client, args []string) error {
	program := client.Find()
	if program == "" {
		return fmt.Errorf("there is no %s here; install it with `npm install -g %s`", client.Name, client.Package)
	}
	if err := inv.prepareGateway(); err != nil {
		return err
	}
	if !config.NamesMode(inv.settingsPath) {
		if err := config.SetMissingMode(inv.settingsPath, config.Resumable); err != nil {
			return err
		}
		if _, err := control.Reload.Call(inv.ctx, inv.socket(), control.None{}); err != nil {
			return err
		}
		inv.remark("Conversations are resumable from now on. %s", control.ResumablePrice)
	}
	settings, err := config.Load(inv.settingsPath)
	if err != nil {
		return err
	}
	connection, err := control.GetConnection.Call(inv.ctx, inv.socket(), control.None{})
	if err != nil {
		return err
	}
	launch, err := client.Prepare(inv.ctx, clients.Request{Connection: connection, Program: program, Args: args, StateDir: settings.StateDirectory})
	if err != nil {
		return err
	}
	return launch.Run(program)
}

func (s *service) connection(ctx context.Context, _ control.None) (control.Connection, error) {
	settings := s.engine.Config()
	if settings == nil {
		return control.Connection{}, errors.New("the settings have not loaded; fix them first")
	}
	token, err := server.Token(ctx, settings.StateDirectory)
	c := control.Connection{Endpoint: cmp.Or(s.engine.Endpoint(), settings.Endpoint()), Token: token}
	for _, m := range s.engine.Models(ctx) {
		c.Models = append(c.Models, control.ClientModel{Name: m.Name, DisplayName: m.DisplayName, ContextWindow: m.ContextWindow, Images: m.Images})
	}
	for _, client := range clients.All {
		if client.Find() != "" {
			c.Launchers = append(c.Launchers, control.Launcher{Client: client.Name, Command: ownCommand() + " " + client.Program})
		}
	}
	return c, err
}

// ownCommand is how a terminal starts this program, which is on no PATH while it is
// only in an app bundle or a checkout.
func ownCommand() string {
	path, err := os.Executable()
	if err != nil || len(grok.ProgramsNamed("gateway")) > 0 {
		return "gateway"
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
