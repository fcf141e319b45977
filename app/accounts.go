package app

import (
	"fmt"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/ui/words"
)

type accountCommands struct {
	List   listAccountsCommand  `cmd:"" default:"withargs" help:"List the accounts."`
	Add    addAccountCommand    `cmd:"" help:"Add a Grok account, and sign in to it."`
	Remove removeAccountCommand `cmd:"" help:"Sign an account out, and delete it with its saved conversations."`
}

type listAccountsCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

type accountRow struct {
	Name      string            `json:"name"`
	SignedIn  bool              `json:"signedIn"`
	Email     string            `json:"email"`
	Plan      string            `json:"plan"`
	Mode      control.Mode      `json:"mode"`
	Allowance control.Allowance `json:"allowance"`
}

func (c listAccountsCommand) Run(inv *invocation, g control.Gateway) error {
	status, err := inv.status(g)
	if err != nil {
		return err
	}
	var list struct {
		Accounts []accountRow `json:"accounts"`
	}
	table := []string{"NAME\tMODE\tSIGN-IN"}
	for _, p := range status.Providers {
		list.Accounts = append(list.Accounts, accountRow{p.ID, p.SignedIn, p.Email, p.Plan, p.Mode, p.Allowance})
		signIn := "signed out; run `gateway login " + p.ID + "`"
		if p.SignedIn {
			signIn = words.Plain(whoIsSignedIn(p))
		}
		table = append(table, fmt.Sprintf("%s\t%s\t%s", p.ID, p.Mode, signIn))
	}
	if c.JSON {
		return inv.printJSON(list)
	}
	inv.printTable(table...)
	return nil
}

type addAccountCommand struct {
	Name string `arg:"" help:"A name of your choice, such as work. Its models are NAME/ID."`
}

func (addAccountCommand) Help() string {
	return "The account gets the first one's mode. It is spent only when a client asks for one of its models: nothing fails over."
}

func (c addAccountCommand) Run(inv *invocation, g control.Gateway) error {
	if _, err := control.AddAccount.Call(inv.ctx, g, c.Name); err != nil {
		return err
	}
	settings, err := inv.settings()
	if err != nil {
		return err
	}
	inv.printf("Added %s. Approve its sign-in in a browser that is signed in to that account.\n\n", c.Name)
	if err := inv.signIn(c.Name, settings); err != nil {
		return err
	}
	_, _ = control.Refresh.Call(inv.ctx, g, c.Name) // if that fails, the next request does it
	inv.printf("`gateway models` lists its models. A client that is open shows them once you start it again.\n")
	return nil
}

type removeAccountCommand struct {
	Name string `arg:"" help:"An account's name, as 'gateway accounts' shows it."`
	Yes  bool   `help:"Do not ask."`
}

func (c removeAccountCommand) Run(inv *invocation, g control.Gateway, settings *config.Config) error {
	if _, err := settings.Removable(c.Name); err != nil {
		return err
	}
	if err := inv.confirm(control.RemoveWarning(c.Name), c.Yes); err != nil {
		return err
	}
	_, err := control.RemoveAccount.Call(inv.ctx, g, c.Name)
	if err == nil {
		inv.printf("Removed %s.\n", c.Name)
	}
	return err
}
