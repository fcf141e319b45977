// Package app is the command line, and wires the engine to the desktop.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"

	"gateway/engine/config"
)

const description = `Lets Codex spend a Grok subscription through the official Grok Build CLI.

With no command it runs the menu-bar app, or opens the window of the one that is running.

Examples:

	gateway codex     start Codex on Grok, from nothing
	gateway handoff   continue this folder's latest OpenAI chat on Grok
	gateway status    see sessions and allowance`

type commands struct {
	Config string `help:"Settings file (default: ${config})." placeholder:"FILE" type:"path"`

	VersionFlag kong.VersionFlag `name:"version" help:"Print the version."`

	App      appCommand      `cmd:"" default:"1" hidden:""`
	Window   windowCommand   `cmd:"" hidden:""`
	Crashed  crashedCommand  `cmd:"" hidden:""`
	Agent    runCommand      `cmd:"" name:"run" help:"Start a coding agent on Grok, by its command's name."`
	Env      envCommand      `cmd:"" help:"Print the variables that point a script's SDK at the gateway."`
	Resume   resumeCommand   `cmd:"" help:"Reopen a conversation in its own client and folder."`
	Handoff  handoffCommand  `cmd:"" help:"Continue a Codex chat from another provider on Grok, or go back."`
	Serve    serveCommand    `cmd:"" help:"Run the gateway without the menu bar."`
	Stop     stopCommand     `cmd:"" help:"Stop the gateway that is running."`
	Pause    pauseCommand    `cmd:"" help:"Stop running work, and make no model call until 'unpause'."`
	Unpause  unpauseCommand  `cmd:"" help:"Lift the pause."`
	Login    loginCommand    `cmd:"" help:"Sign in to Grok with a device code."`
	Logout   logoutCommand   `cmd:"" help:"Sign out of Grok."`
	Accounts accountCommands `cmd:"" help:"List, add or remove Grok accounts."`
	Setup    setupCommands   `cmd:"" help:"Set up Codex, the Grok CLI or resumable mode."`
	Status   statusCommand   `cmd:"" help:"Show sessions, capacity and allowance."`
	Sessions sessionCommands `cmd:"" help:"List, end, forget or carry over conversations."`
	Models   modelsCommand   `cmd:"" help:"List the models that a client may ask for."`
	Logs     logsCommand     `cmd:"" help:"Show recent events, with their codes and causes."`
	Records  recordCommands  `cmd:"" help:"Manage the record of ended conversations."`
	Usage    usageCommand    `cmd:"" help:"Show what was spent, by day, model, project or conversation."`
	Skills   skillCommands   `cmd:"" help:"List or forget what micro-skills have learned."`
	Doctor   doctorCommand   `cmd:"" help:"Check the whole set-up, without spending allowance."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
	Help     helpCommand     `cmd:"" help:"Explain a command."`
}

// An invocation is what every command runs with.
type invocation struct {
	ctx          context.Context // ends on an interrupt
	version      string
	settingsPath string
	in           *os.File
	out, errOut  io.Writer
	unattended   bool   // nothing may be asked, even in a terminal
	release      func() // closes what connect opened
}

func (inv *invocation) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(inv.out, format, args...)
}

// remark speaks beside the output of a program that is about to take over.
func (inv *invocation) remark(format string, args ...any) {
	_, _ = fmt.Fprintf(inv.errOut, format+"\n", args...)
}

// Main runs the command in os.Args and returns its exit status. The manifest is
// the content of FyneApp.toml.
func Main(manifest []byte) int {
	var about struct{ Details struct{ Version string } }
	if err := toml.Unmarshal(manifest, &about); err != nil {
		panic(err)
	}
	var cli commands
	parsed := kong.Parse(&cli, append(clientCommands(), kong.Name("gateway"), kong.Description(description),
		kong.Vars{"config": config.DefaultPath(), "version": "gateway " + about.Details.Version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}))...)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal is not held up by the shutdown
	inv := &invocation{
		ctx: ctx, version: about.Details.Version, settingsPath: config.DefaultPath(),
		in: os.Stdin, out: os.Stdout, errOut: os.Stderr, release: func() {},
	}
	defer func() { inv.release() }()
	// A command gets the gateway or the settings by naming them as parameters of Run.
	err := errors.Join(parsed.BindToProvider(inv.connect), parsed.BindToProvider(inv.settings))
	if cli.Config != "" {
		inv.settingsPath, err = filepath.Abs(cli.Config)
	}
	if err == nil {
		err = parsed.Run(inv)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		return 1
	}
	return 0
}

type versionCommand struct{}

func (versionCommand) Run(inv *invocation) error {
	inv.printf("gateway %s\n", inv.version)
	return nil
}
