package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gateway/app/clients"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/server"
)

// A clientCommand starts one of clients.All.
type clientCommand struct {
	Args []string `arg:"" optional:"" help:"Its own arguments."`

	client clients.Client
}

// clientCommands gives each client that has a shortcut its command, ahead of the others.
func clientCommands() (options []kong.Option) {
	shortcuts := slices.DeleteFunc(slices.Clone(clients.All), func(c clients.Client) bool { return !c.Shortcut })
	for _, c := range shortcuts {
		help := fmt.Sprintf("Start %s on Grok. Its arguments go to %[1]s.", c.Name)
		options = append(options, kong.DynamicCommand(c.Program, help, "", &clientCommand{client: c}, `cmd:"" passthrough:""`))
	}
	return append(options, kong.PostBuild(func(k *kong.Kong) error {
		commands := k.Model.Children
		others := len(commands) - len(shortcuts)
		k.Model.Children = slices.Concat(commands[others:], commands[:others])
		return nil
	}))
}

func (c clientCommand) Help() string {
	return "It starts the gateway if it is down, does whatever set-up is missing, and then becomes " + c.client.Name + "."
}

func (c clientCommand) Run(inv *invocation) error {
	if c.client.Caveat != "" && inv.interactive() {
		inv.remark("%s", c.client.Caveat)
	}
	launch, err := inv.prepare(c.client, c.Args)
	if err != nil {
		return err
	}
	return launch.Run()
}

type runCommand struct {
	Args []string `arg:"" name:"agent" passthrough:"partial" help:"The agent, and then its own arguments."`
}

func (runCommand) Help() string {
	return "It starts the gateway if it is down, does whatever set-up is missing, and then becomes the agent: " + agentNames() + "."
}

func (c runCommand) Run(inv *invocation) error {
	i := slices.IndexFunc(clients.All, func(client clients.Client) bool { return client.Program == c.Args[0] })
	if i < 0 {
		return fmt.Errorf("%q is not one of %s; for another agent, `gateway env` gives the address and the key", c.Args[0], agentNames())
	}
	return clientCommand{Args: c.Args[1:], client: clients.All[i]}.Run(inv)
}

func agentNames() string {
	var names []string
	for _, c := range clients.All {
		names = append(names, c.Program)
	}
	return strings.Join(names, ", ")
}

// prepare does all that must come before a client starts on Grok.
func (inv *invocation) prepare(client clients.Client, args []string) (launch clients.Launch, err error) {
	program := client.Find()
	if program == "" {
		return launch, fmt.Errorf("there is no %s here; install it with `npm install -g %s`", client.Name, client.Package)
	}
	r, err := inv.newRequest(client.NeedsSetUp)
	if err != nil {
		return launch, err
	}
	r.Program, r.Args = program, args
	launch, err = client.Prepare(inv.ctx, r)
	launch.Program = program
	return launch, err
}

// newRequest has a gateway running, and says how to reach it. If the settings name no mode
// it chooses one, unless a set-up follows, which does so if it succeeds.
func (inv *invocation) newRequest(setUpFollows bool) (r clients.Request, err error) {
	settings, err := inv.settings()
	if err == nil {
		err = inv.prepareGateway(settings)
	}
	if err != nil {
		return r, err
	}
	r = clients.Request{Gateway: inv.socket(), StateDir: settings.StateDirectory, NewMode: !config.NamesMode(inv.settingsPath), Remark: inv.remark}
	if r.StatusCommand, err = inv.statusLineCommand(); err != nil {
		return r, err
	}
	if r.NewMode && !setUpFollows {
		if err := inv.useResumable(r.Gateway, config.SetMissingMode); err != nil {
			return r, err
		}
	}
	r.Connection, err = control.GetConnection.Call(inv.ctx, r.Gateway, control.None{})
	return r, err
}

func (inv *invocation) statusLineCommand() (string, error) {
	command, err := inv.ownCommand()
	for i, word := range command {
		command[i] = shellQuoted(word)
	}
	return strings.Join(command, " ") + " status --line", err
}

// prepareGateway has a gateway running that can answer, or that lacks only a
// sign-in which cannot be asked for here.
func (inv *invocation) prepareGateway(settings *config.Config) error {
	status, err := inv.ensureRunning()
	if err == nil && status.Providers[0].CLI.Path == "" && inv.interactive() {
		if err = (setupCLICommand{}).Run(inv, inv.socket()); err == nil {
			status, err = inv.ensureRunning()
		}
	}
	if err != nil {
		return err
	}
	switch p := status.Providers[0]; {
	case p.CLI.Path == "":
		return errors.New(p.CLI.Problem)
	case p.SignedIn:
	case inv.interactive():
		inv.printf("Sign in to Grok first.\n\n")
		err = loginCommand{Provider: p.ID}.Run(inv, settings)
	default:
		inv.remark("Grok is signed out. Run `gateway login` to sign in.")
	}
	if status.Paused {
		inv.remark("The gateway is paused. Run `gateway unpause` to lift that.")
	}
	return err
}

func (s *service) connection(ctx context.Context, _ control.None) (control.Connection, error) {
	settings := s.engine.Config()
	if settings == nil {
		return control.Connection{}, errors.New("the settings have not loaded; fix them first")
	}
	token, err := server.Token(ctx, settings.StateDirectory)
	c := control.Connection{Endpoint: cmp.Or(s.engine.Endpoint(), settings.Endpoint()), Token: token, Models: s.engine.Models(ctx), Program: typedCommand()}
	for _, client := range clients.All {
		if !client.NeedsSetUp && client.Find() != "" {
			c.Launchers = append(c.Launchers, control.Launcher{Client: client.Name, Command: c.Program + " " + client.Command()})
		}
	}
	return c, err
}

// typedCommand is how a person starts this program, which is on no PATH while it is
// only in an app bundle or a checkout.
func typedCommand() string {
	path, err := os.Executable()
	if err != nil || len(grok.ProgramsNamed("gateway")) > 0 {
		return "gateway"
	}
	return shellQuoted(path)
}
