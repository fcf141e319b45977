package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gateway/app/codexchats"
	"gateway/app/codexsetup"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/plumbing/private"
	"gateway/ui/words"
)

type codexCommand struct {
	Args []string `arg:"" optional:"" help:"Codex's own arguments."`
}

func (codexCommand) Help() string {
	return "It starts the gateway if it is down, sets Codex up if it never was, and then becomes Codex.\n\n" +
		"Examples:\n\n\tgateway codex\n\tgateway codex exec \"run the tests\"\n\tgateway codex resume --last"
}

func (c codexCommand) Run(inv *invocation) error {
	command, err := inv.prepareCodex()
	if err != nil {
		return err
	}
	return become(append(command, c.Args...), os.Environ())
}

func become(command, env []string) error {
	return fmt.Errorf("%s could not be run: %w", command[0], syscall.Exec(command[0], command, env))
}

// prepareGateway has a gateway running that can answer, or that lacks only a
// sign-in which cannot be asked for here.
func (inv *invocation) prepareGateway() error {
	status, err := inv.ensureRunning()
	if err == nil && status.Providers[0].CLI.Path == "" && inv.interactive() {
		if err = (setupCLICommand{}).Run(inv); err == nil {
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
		err = loginCommand{}.Run(inv)
	default:
		inv.remark("Grok is signed out. Run `gateway login` to sign in.")
	}
	if status.Paused {
		inv.remark("The gateway is paused. Run `gateway unpause` to lift that.")
	}
	return err
}

// prepareCodex returns the command that starts Codex on Grok.
func (inv *invocation) prepareCodex() ([]string, error) {
	program := codexsetup.FindCodex()
	if program == "" {
		return nil, errors.New("there is no Codex here; install it with `npm install -g @openai/codex`")
	}
	if err := inv.prepareGateway(); err != nil {
		return nil, err
	}
	settings, err := config.Load(inv.settingsPath)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(codexsetup.Open(settings.StateDirectory).Installed(), func(f codexsetup.File) bool {
		return private.Resolve(filepath.Dir(f.Path)) != private.Resolve(codexsetup.Home())
	})
	asDefault := len(files) == 1 && files[0].Default
	if namesMode := config.NamesMode(inv.settingsPath); len(files) == 0 || !namesMode {
		done, err := control.SetUpCodex.Call(inv.ctx, inv.socket(), control.CodexSetup{Default: asDefault, Home: codexsetup.Home(), Program: program})
		if err != nil {
			return nil, err
		}
		if inv.remark("%s", done.Summary); !namesMode {
			inv.remark("%s", control.ResumablePrice)
		}
	}
	return append([]string{program}, strings.Fields(control.Codex{Default: asDefault}.Command())[1:]...), nil
}

type handoffCommand struct {
	ID string `arg:"" optional:"" help:"A chat's id, or enough of its start. The default is this folder's latest."`
}

func (handoffCommand) Help() string {
	return "It opens a fork of the chat on Grok, and the original stays as it is. Your first message there sends Grok the history, once."
}

func (c handoffCommand) Run(inv *invocation) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	chat, err := codexchats.Find(codexsetup.Home(), folder, c.ID)
	if err != nil {
		return err
	}
	command, err := inv.prepareCodex()
	if err != nil {
		return err
	}
	if status, err := inv.status(inv.socket()); err != nil || status.Providers[0].Mode != control.Resumable {
		return cmp.Or(err, errors.New("only resumable mode takes a chat over; switch to it with `gateway setup codex --resumable`"))
	}
	if _, err := control.GrantHandOff.Call(inv.ctx, inv.socket(), chat.ID); err != nil {
		return err
	}
	inv.remark("Handing chat %s over from %s. Your first message sends Grok its history, about %s tokens.",
		chat.ID, words.Plain(chat.Provider), control.Abbreviate(chat.Tokens))
	return become(append(command, "fork", chat.ID), os.Environ())
}
