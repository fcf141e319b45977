package app

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/ui/words"
)

type statusCommand struct {
	JSON bool `help:"Print JSON, in which an unknown figure is null."`
}

func (c statusCommand) Run(inv *invocation) error {
	status, err := control.Look.Call(inv.ctx, inv.socket(), control.None{})
	if err != nil {
		return err
	}
	if c.JSON {
		return inv.printJSON(status)
	}
	inv.printf("Grok Gateway %s, %s\n", status.Version, cmp.Or(status.Endpoint, "not serving"))
	if status.Problem != nil {
		inv.printf("%s: %s\n", status.Problem.Title, status.Problem.Detail)
	}
	for _, p := range status.Providers {
		inv.printProvider(p, status.Limits, time.Now())
	}
	for _, n := range status.Notices {
		if n.Severity != control.Info && !n.Resolved {
			inv.printf("\nAt %s: %s\n%s\n", n.At.Local().Format("15:04"), n.Title, n.Detail)
			break
		}
	}
	return nil
}

func (inv *invocation) printProvider(p control.Provider, limits control.Limits, now time.Time) {
	account := "signed out; run `gateway login`"
	if p.SignedIn {
		account = strings.TrimSuffix(cmp.Or(p.Email, "signed in")+", "+p.Plan, ", ")
	}
	records := "cannot be read; `gateway records clear` moves the file aside"
	if p.EndedRecords != nil {
		records = fmt.Sprint(*p.EndedRecords)
	}
	inv.printf("\n%s: %s\n", p.Label, account)
	inv.printTable(
		"  CLI\t"+cmp.Or(p.CLI.Problem, strings.TrimSpace(p.CLI.Path+" "+p.CLI.Version)),
		"  Allowance\t"+words.Join(allowanceWords(p.Allowance), words.Credit(p.Allowance, limits)),
		fmt.Sprintf("  Sessions\t%d of %d, %d free, in %s mode", p.Capacity.Live, p.Capacity.Max, p.Capacity.Remaining, p.Mode),
		"  Ended records\t"+records,
	)
	rows := []string{"  ID\tPROJECT\tMODEL\tSTATE\tCONTEXT\tTIMER"}
	for _, s := range p.Sessions {
		rows = append(rows, "  "+strings.Join([]string{
			s.ID, cmp.Or(s.Project, "–"), s.Model, s.State.Words(), control.Abbreviate(s.ContextTokens), cmp.Or(words.Closes(s, now), "–"),
		}, "\t"))
	}
	for _, parked := range p.Parked {
		rows = append(rows, "  "+strings.Join([]string{
			parked.ID, cmp.Or(parked.Project, "–"), parked.Model, "resumable", "–", "last used " + words.Ago(parked.LastUsed, now),
		}, "\t"))
	}
	if len(rows) > 1 {
		inv.printf("\n")
		inv.printTable(rows...)
	}
}

func allowanceWords(a control.Allowance) string {
	text := "unknown"
	if a.UsedPercent != nil {
		text = fmt.Sprintf("%.4g%% left", max(100-*a.UsedPercent, 0))
	}
	if a.ResetsAt != nil {
		text += ", resets " + a.ResetsAt.Local().Format("Mon 2 Jan 15:04")
	}
	if a.Old && a.CheckedAt != nil {
		text += " (old: as of " + a.CheckedAt.Local().Format("2 Jan 15:04") + ")"
	}
	return text
}
