package app

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/words"
)

type statusCommand struct {
	JSON bool `help:"Print JSON, in which an unknown figure is null."`
	Line bool `help:"Print only the allowance, in one line and at once, as for a status line."`
}

func (c statusCommand) Run(inv *invocation) error {
	if c.Line {
		return inv.printAllowanceLine()
	}
	status, err := control.Look.Call(inv.ctx, inv.socket(), control.None{})
	if err != nil {
		return err
	}
	if c.JSON {
		return inv.printJSON(status)
	}
	inv.printf("Grok Gateway %s, %s\n", status.Version, cmp.Or(status.Endpoint, "not serving"))
	if status.Paused {
		inv.printf("Paused. %s\n", turn.Remedy{Action: turn.Unpause}.Sentence())
	}
	if status.Problem != nil {
		inv.printf("%s: %s\n", status.Problem.Title, status.Problem.Detail)
	}
	for _, p := range status.Providers {
		inv.printProvider(p, status.Limits, time.Now())
	}
	for _, n := range status.Notices {
		if n.Severity != turn.Info && !n.Resolved {
			inv.printf("\nAt %s: %s\n%s\n", n.At.Local().Format("15:04"), n.Title, strings.TrimSpace(n.Detail+" "+n.Remedy.Sentence()))
			break
		}
	}
	return nil
}

func (inv *invocation) printAllowanceLine() error {
	status, err := inv.status(inv.socket())
	var parts []string
	if status.Paused {
		parts = append(parts, "Paused")
	}
	for _, p := range status.Providers {
		meter := words.ReadMeter(p.Allowance, time.Now())
		parts = append(parts, words.Plain(p.Label)+": "+meter.Figure, cmp.Or(meter.Forecast, meter.Resets))
	}
	if err == nil {
		inv.printf("%s\n", words.Join(parts...))
	}
	return err
}

func whoIsSignedIn(p control.Provider) string {
	return strings.TrimSuffix(cmp.Or(p.Email, "signed in")+", "+p.Plan, ", ")
}

func (inv *invocation) printProvider(p control.Provider, limits control.Limits, now time.Time) {
	account := "signed out; run `gateway login`"
	if p.SignedIn {
		account = whoIsSignedIn(p)
	}
	records := "cannot be read; `gateway records clear` moves the file aside"
	if p.EndedRecords != nil {
		records = fmt.Sprint(*p.EndedRecords)
	}
	meter := words.ReadMeter(p.Allowance, now)
	inv.printf("\n%s: %s\n", p.Label, account)
	cli := strings.TrimSpace(p.CLI.Path + " " + p.CLI.Version)
	if test := p.CLI.SelfTest; test != nil && test.Verdict != control.Passed {
		cli = words.Join(cli, "self-test: "+test.Summary)
	}
	inv.printTable(
		"  CLI\t"+cmp.Or(p.CLI.Problem, cli),
		"  Allowance\t"+words.Join(meter.Figure, meter.Resets, meter.Forecast, words.Credit(p.Allowance, limits)),
		fmt.Sprintf("  Sessions\t%d of %d, %d free, in %s mode", p.Capacity.Live, p.Capacity.Max, p.Capacity.Remaining, p.Mode),
		"  Ended records\t"+records,
	)
	inv.printConversations(p, now)
}

func (inv *invocation) printConversations(p control.Provider, now time.Time) {
	rows := []string{"  ID\tCONVERSATION\tCLIENT\tMODEL\tSTATE\tCONTEXT\tTIMER"}
	add := func(name control.Name, cells ...string) {
		rows = append(rows, "  "+name.ID+"\t"+words.Name(name, 44)+"\t"+cmp.Or(name.Client, "–")+"\t"+strings.Join(cells, "\t"))
	}
	for _, s := range words.Sessions(p) {
		add(s.Name, s.Model, s.State.Words(), control.Abbreviate(s.ContextTokens), cmp.Or(words.Closes(s, now), "–"))
	}
	for _, offer := range p.CarryOver {
		add(offer.Name, "–", "to be carried over", control.Abbreviate(offer.Tokens), "–")
	}
	for _, saved := range words.Saved(p) {
		add(saved.Name, saved.Model, "resumable", "–", "last used "+words.Ago(saved.LastUsed, now))
	}
	if len(rows) > 1 {
		inv.printf("\n")
		inv.printTable(rows...)
	}
}
