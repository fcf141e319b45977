package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/provider"
)

type loginCommand struct {
	Provider string `arg:"" optional:"" help:"Which account, when the settings have several."`
}

func (loginCommand) Help() string {
	return "The credential goes into the gateway's private Grok home. Your own ~/.grok is neither read nor changed."
}

func (c loginCommand) Run(inv *invocation, settings *config.Config) error {
	account := cmp.Or(c.Provider, onlySignedOut(settings))
	if account != "" && len(settings.Providers) > 1 {
		inv.printf("Signing in to the account %s.\n\n", account)
	}
	err := inv.signIn(account, settings)
	if err == nil {
		inv.refresh(account)
	}
	return err
}

// onlySignedOut is the one among several accounts that a bare `gateway login` can mean, or "".
func onlySignedOut(settings *config.Config) string {
	signedOut := slices.DeleteFunc(slices.Clone(settings.Providers), func(p config.Provider) bool { return grok.Home(p.GrokHome).SignedIn() })
	if len(signedOut) != 1 || len(settings.Providers) == 1 {
		return ""
	}
	return signedOut[0].ID
}

func (inv *invocation) signIn(account string, settings *config.Config) error {
	cli, err := inv.cliOf(account, settings)
	if err != nil {
		return err
	}
	err = cli.Login(inv.ctx, func(challenge grok.Challenge) {
		inv.printf("Open this link:\n\n    %s\n\nand confirm this code:\n\n    %s\n\nWaiting for you to approve it…\n", challenge.URL, challenge.Code)
		if !challenge.Opened {
			openBrowser(challenge.URL)
		}
	})
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("the sign-in was cancelled")
	case errors.Is(err, grok.ErrDenied), errors.Is(err, grok.ErrExpired):
		return fmt.Errorf("%w; run `%s` to try again", err, strings.TrimSpace("gateway login "+account))
	case err != nil:
		return err
	}
	inv.printf("Signed in.\n")
	return nil
}

type logoutCommand struct {
	Provider string `arg:"" optional:"" help:"Which account, when the settings have several."`
}

func (c logoutCommand) Run(inv *invocation, settings *config.Config) error {
	cli, err := inv.cliOf(c.Provider, settings)
	if err == nil {
		err = cli.Logout(inv.ctx)
	}
	if err != nil {
		return err
	}
	inv.printf("Signed out.\n")
	inv.refresh(c.Provider)
	return nil
}

// refresh has the account read again. If that fails, the next request does it.
func (inv *invocation) refresh(provider string) {
	if g, err := inv.connect(); err == nil {
		_, _ = control.Refresh.Call(inv.ctx, g, provider)
	}
}

func (inv *invocation) cliOf(id string, settings *config.Config) (grok.CLI, error) {
	if id == "" && len(settings.Providers) > 1 {
		return grok.CLI{}, errors.New("there are several accounts, so add the name of one; `gateway accounts` lists them")
	}
	i := slices.IndexFunc(settings.Providers, func(p config.Provider) bool { return id == "" || p.ID == id })
	if i < 0 {
		return grok.CLI{}, fmt.Errorf("there is no provider %q in %s", id, inv.settingsPath)
	}
	return provider.CLIFor(settings.StateDirectory, settings.Providers[i]), nil
}
