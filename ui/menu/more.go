package menu

import (
	"fmt"
	"slices"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

var setUpCodex = Row{Label: "Set Up Codex…", Intent: intent.Intent{Verb: intent.SetUpCodex}}

// moreRow has all that is seldom needed.
func moreRow(status control.Status) Row {
	more := Row{Label: "More"}
	for _, p := range status.Providers {
		for _, row := range providerActions(p) {
			row.Label = named(status, p, row.Label)
			more.Submenu = append(more.Submenu, row)
		}
	}
	more.Submenu = append(more.Submenu, appActions(status)...)
	return more
}

func providerActions(p control.Provider) []Row {
	records := Row{Label: "Clear Ended Records (unreadable)…", Intent: when(true, intent.ClearRecords, p)}
	if n := p.EndedRecords; n != nil {
		records = Row{Label: fmt.Sprintf("Clear Ended Records (%d)…", *n), Intent: when(*n > 0, intent.ClearRecords, p)}
	}
	mode := Row{
		Label: "Keep Conversations Resumable", Tooltip: control.ResumableGain + " " + control.ResumablePrice,
		Checkable: true, Checked: p.Mode == control.Resumable, Intent: when(true, intent.UseResumable, p),
	}
	if mode.Checked {
		mode.Intent.Verb = intent.UseLive
	}
	return []Row{
		{Label: words.Join(words.Shorten(words.Account(p), 36), words.Shorten(p.Plan, 20))},
		{Label: "End Idle Sessions…", Intent: when(len(intent.Idle(p)) > 0, intent.EndIdle, p)},
		records,
		mode,
	}
}

func appActions(status control.Status) []Row {
	endpoint := Row{Label: "Copy Endpoint", Tooltip: status.Endpoint}
	if status.Endpoint != "" {
		endpoint.Intent.Verb = intent.CopyEndpoint
	}
	login := Row{Label: "Launch at Login", Checkable: true, Checked: status.LaunchAtLogin, Intent: intent.Intent{Verb: intent.EnableAutostart}}
	if login.Checked {
		login.Intent.Verb = intent.DisableAutostart
	}
	return []Row{
		creditRow(status),
		setUpCodex,
		codexAppRow(status),
		endpoint,
		login,
	}
}

func codexAppRow(status control.Status) Row {
	row := Row{
		Label: "Use Grok in the Codex App", Tooltip: "Switches the Codex app and the IDE extension between Grok and what they used before.",
		Checkable: true, Checked: status.Codex.Default,
	}
	if row.Checked {
		row.Intent.Verb = intent.CodexAppBack
	} else if slices.ContainsFunc(status.Providers, func(p control.Provider) bool { return p.CLI.Usable() && p.SignedIn }) {
		row.Intent.Verb = intent.CodexAppToGrok
	}
	return row
}

// creditRow is hidden while there is no credit to decide about.
func creditRow(status control.Status) Row {
	row := Row{Checkable: true, Tooltip: control.CreditWarning}
	switch {
	case status.Limits.PaidCredit:
		row.Label, row.Checked, row.Intent.Verb = "Use Paid Credit", true, intent.ForbidCredit
	case slices.ContainsFunc(status.Providers, func(p control.Provider) bool { return p.Allowance.CreditUSD > 0 }):
		row.Label, row.Intent.Verb = "Use Paid Credit…", intent.AllowCredit
	}
	return row
}
