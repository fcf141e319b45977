package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

func (x *examination) provider(cli grok.CLI, settings config.Provider, status control.Status) {
	x.permissions("Grok home", string(cli.Home), cli.Home.CredentialPath())
	x.store(ended.Open(settings.ID, string(cli.Home)))
	account, ok := x.cli(cli)
	for _, p := range status.Providers {
		if p.ID == settings.ID && p.CLI.SelfTest != nil {
			x.selfTest(*p.CLI.SelfTest)
		}
	}
	rejected := slices.ContainsFunc(status.Providers, func(p control.Provider) bool { return p.ID == settings.ID && !p.SignedIn })
	if !cli.Home.SignedIn() || rejected {
		x.fail("Sign-in", "signed out", "")
		x.offer(turn.SignIn)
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
			x.fail("Models", "the account does not have "+id, "Change or remove the model "+name+" in the settings file.")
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
		x.offer(turn.ClearRecords)
	case errors.Is(err, private.ErrLocked):
		x.fail(name, "another process keeps the file locked", "Quit any gateway that has hung.")
	case err != nil:
		x.fail(name, err.Error(), "Check the folder's permissions and the free disk space.")
	case count >= ended.MaxEntries:
		x.fail(name, "full", "")
		x.offer(turn.ClearRecords)
	default:
		x.pass(name, fmt.Sprintf("%d of at most %d", count, ended.MaxEntries))
	}
}

func (x *examination) cli(cli grok.CLI) (account grok.Account, ok bool) {
	const name = "Grok CLI"
	path, err := cli.Find()
	if err != nil {
		missing := turn.AsFailure(err, turn.ErrCLIMissing)
		x.fail(name, "not found", missing.Sentence)
		x.offer(missing.Remedy.Action)
		return account, false
	}
	switch account, err = cli.Account(x.ctx); {
	case errors.Is(err, turn.ErrCLINoStart): // which only says to come here
		x.unfit(control.Failed, name, path+" did not answer as the Grok CLI does, and may be another program of that name")
	case err != nil:
		x.unfit(control.Failed, name, path+" did not answer: "+sentence(err))
	case account.Version != grok.TestedVersion:
		x.note(name, fmt.Sprintf("%s is version %.20s, and %s is the one tested", path, cmp.Or(account.Version, "unknown"), grok.TestedVersion),
			"Another release is used once it has passed the self-test.")
	default:
		x.pass(name, path+", version "+account.Version)
	}
	return account, err == nil
}

func (x *examination) selfTest(test control.SelfTest) {
	detail := fmt.Sprintf("%s (%.1f s, on %s)", test.Summary, test.Seconds, test.At.Local().Format("2 Jan at 15:04"))
	x.add(test.Verdict, "Self-test", detail, "")
	x.offer(test.Remedy.Action)
}

// unfit is a finding that the tested release would fix.
func (x *examination) unfit(verdict control.Verdict, name, detail string) {
	x.add(verdict, name, detail, "")
	x.offer(turn.InstallTested)
}

// sentence words an error without any remedy of its own.
func sentence(err error) string {
	if f, ok := errors.AsType[*turn.Failure](err); ok {
		return f.Sentence
	}
	return err.Error()
}

// session opens a real one with a single tool, and sends it no prompt.
func (x *examination) session(cli grok.CLI, account grok.Account) {
	const name = "Session"
	if len(account.Models) == 0 {
		x.unfit(control.Failed, name, "the CLI lists no models")
		return
	}
	inspection, err := cli.Inspect(x.ctx, account.Models[0].ID, toolhost.NewCatalog([]turn.Tool{{Name: "check"}}))
	switch {
	case err != nil && turn.AsFailure(err, turn.ErrCLINoStart).Code == turn.SignedOut:
		x.fail(name, "xAI no longer accepts the sign-in", "")
		x.offer(turn.SignIn)
		return
	case err != nil:
		x.unfit(control.Failed, name, sentence(err))
		return
	case !inspection.Advertised:
		x.unfit(control.Caution, name, "opens, but the CLI does not list its tools, so they can be checked only as they are used")
	default:
		x.pass(name, "opens with the gateway's tools and no others")
	}
	if len(inspection.Missing) > 0 {
		x.unfit(control.Caution, "Extensions", "the CLI lacks "+strings.Join(inspection.Missing, ", ")+", so some moves carry the history over in their place")
	} else {
		x.pass("Extensions", "all that resumable mode needs")
	}
}
