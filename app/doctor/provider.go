package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gateway/engine"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

var installTested = fmt.Sprintf("Install the tested release with: %s@%s", grok.InstallCommand, grok.TestedVersion)

func (x *examination) provider(settings config.Provider, status control.Status) {
	cli := engine.CLIFor(settings)
	x.permissions("Grok home", string(cli.Home), cli.Home.CredentialPath())
	x.store(ended.Open(settings.ID, string(cli.Home)))
	account, ok := x.cli(cli)
	rejected := slices.ContainsFunc(status.Providers, func(p control.Provider) bool { return p.ID == settings.ID && !p.SignedIn })
	if !cli.Home.SignedIn() || rejected {
		x.fail("Sign-in", "signed out", "")
		x.offer(control.RemedySignIn)
		return
	}
	x.pass("Sign-in", strings.TrimSuffix("signed in, "+account.Plan, ", "))
	if !ok {
		return
	}
	if account.Allowance.UsedPercent == nil {
		x.note("Allowance", "the CLI did not report it", "The meter shows it as unknown, and neither the reserve nor the guard on paid credit can act.")
	}
	for name, id := range settings.Models {
		if !slices.ContainsFunc(account.Models, func(m turn.Model) bool { return m.ID == id }) {
			x.fail("Models", "the account does not have "+id, fmt.Sprintf("Change or remove models[%q] in the settings.", name))
		}
	}
	x.session(cli, account)
}

func (x *examination) store(store *ended.Store) {
	const name = "Ended records"
	err := store.Tidy(x.ctx)
	count, _ := store.Count()
	switch {
	case errors.Is(err, ended.ErrCorrupt), errors.Is(err, private.ErrNotRegular):
		x.fail(name, store.Path()+" cannot be understood", "Clearing moves it aside.")
		x.offer(control.RemedyClearRecords)
	case errors.Is(err, private.ErrLocked):
		x.fail(name, "another process keeps the file locked", "Quit any gateway that has hung.")
	case err != nil:
		x.fail(name, err.Error(), "Check the folder's permissions and the free disk space.")
	case count >= ended.MaxEntries:
		x.fail(name, "full", "")
		x.offer(control.RemedyClearRecords)
	default:
		x.pass(name, fmt.Sprintf("%d of at most %d", count, ended.MaxEntries))
	}
}

func (x *examination) cli(cli grok.CLI) (account grok.Account, ok bool) {
	const name = "Grok CLI"
	path, err := cli.Find()
	if err != nil {
		x.fail(name, "not found", err.Error())
		return account, false
	}
	switch account, err = cli.Account(x.ctx); {
	case errors.Is(err, turn.ErrCLINoStart): // which only says to come here
		x.fail(name, path+" did not answer", installTested)
	case err != nil:
		x.fail(name, path+" did not answer: "+err.Error(), installTested)
	case account.Version != grok.TestedVersion:
		x.note(name, fmt.Sprintf("%s is version %.20s, and %s is the one tested", path, cmp.Or(account.Version, "unknown"), grok.TestedVersion),
			"Other releases should work if the session check passes. "+installTested)
	default:
		x.pass(name, path+", version "+account.Version)
	}
	return account, err == nil
}

// session opens a real one with a single tool, and sends it no prompt.
func (x *examination) session(cli grok.CLI, account grok.Account) {
	const name = "Session"
	if len(account.Models) == 0 {
		x.fail(name, "the CLI lists no models", installTested)
		return
	}
	inspection, err := cli.Inspect(x.ctx, account.Models[0].ID, toolhost.NewCatalog([]turn.Tool{{ToolName: turn.ToolName{Name: "check"}}}))
	switch {
	case err != nil && turn.AsFailure(err, turn.ErrCLINoStart).Code == turn.SignedOut:
		x.fail(name, "xAI no longer accepts the sign-in", "")
		x.offer(control.RemedySignIn)
		return
	case err != nil:
		x.fail(name, err.Error(), installTested)
		return
	case !inspection.Advertised:
		x.note(name, "opens, but the CLI does not list its tools, so they can be checked only as they are used", installTested)
	default:
		x.pass(name, "opens with the gateway's tools and no others")
	}
	if len(inspection.Missing) > 0 {
		x.note("Extensions", "the CLI lacks "+strings.Join(inspection.Missing, ", ")+", so some moves carry the history over in their place", installTested)
	} else {
		x.pass("Extensions", "all that resumable mode needs")
	}
}
