package menu

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

var sessionSlots = control.MaxRange.High

const (
	detailLines    = 5
	lineWidth      = 52
	meterCells     = 10
	nameWidth      = 36
	carryOverSlots = 3
)

func troubleRows(t *words.Trouble, status control.Status) []Row {
	rows := make([]Row, 1+detailLines+1)
	if t == nil {
		return rows
	}
	rows[0] = Row{Label: "⚠ " + t.Title, Tooltip: t.Detail, Intent: intent.Intent{Verb: intent.ShowSessions}}
	for i, line := range wrap(t.Detail) {
		rows[1+i].Label = line
	}
	if remedy := intent.Remedy(t.Remedy, t.Provider, status); remedy.Verb != "" && remedy.Verb != intent.CarryOver { // which has a row of its own
		rows[len(rows)-1] = Row{Label: t.Remedy.Button(), Intent: remedy}
	}
	return rows
}

func pauseRow(status control.Status) Row {
	pause := intent.Intent{Verb: intent.Pause}
	row := Row{Label: pause.Label("Pause", status), Tooltip: control.PauseNote, Checkable: true, Intent: pause}
	if status.Paused {
		row.Label, row.Checked, row.Intent.Verb = "Pause", true, intent.Unpause
	}
	return row
}

func carryOverRows(p control.Provider) []Row {
	rows := make([]Row, carryOverSlots)
	for i, offer := range p.CarryOver[:min(len(p.CarryOver), len(rows))] {
		rows[i] = Row{
			Label:  "Carry Over… " + words.Join(words.Name(offer.Name, nameWidth), words.Size(offer)),
			Intent: intent.Intent{Verb: intent.CarryOver, Target: offer.ID},
		}
	}
	return rows
}

// wrap breaks text into rows, since a menu would grow as wide as a paragraph.
func wrap(text string) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		word = words.Shorten(word, lineWidth)
		last := len(lines) - 1
		switch {
		case last >= 0 && utf8.RuneCountInString(lines[last]+word) < lineWidth:
			lines[last] += " " + word
		case len(lines) == detailLines:
			lines[last] += "…"
			return lines
		default:
			lines = append(lines, word)
		}
	}
	return lines
}

func accountRows(status control.Status, p control.Provider, now time.Time) []Row {
	account := Row{
		Label:  words.Join(words.Shorten(words.Account(p), 36), words.Shorten(p.Plan, 20)),
		Intent: intent.Intent{Verb: intent.ShowSessions},
	}
	if len(status.Providers) > 1 {
		account.Label = words.Shorten(p.Label, 20) + ": " + account.Label
	}
	if !p.SignedIn {
		return []Row{{Label: account.Label}, {}, {}, {}}
	}
	meter := words.ReadMeter(p.Allowance, now)
	label := words.Join(meter.Figure, meter.Resets)
	if meter.Known {
		lit := (meter.Left*meterCells + 50) / 100
		label = strings.Repeat("▰", lit) + strings.Repeat("▱", meterCells-lit) + "  " + label
	}
	return []Row{
		account, {Label: label, Intent: intent.Intent{Verb: intent.ShowUsage}},
		{Label: words.Capital(meter.Forecast)}, {Label: words.Credit(p.Allowance, status.Limits)},
	}
}

func sessionRows(status control.Status, p control.Provider, now time.Time) []Row {
	rows := []Row{{Label: words.Capacity(p)}}
	if len(p.Saved) > 0 {
		rows[0].Label += fmt.Sprintf(" · %d saved", len(p.Saved))
	}
	sessions := words.Sessions(p)
	// Sessions that are asleep need no slot, so there can be more than rows.
	for i := 0; len(sessions) > sessionSlots && i < len(sessions); {
		if sessions[i].State == turn.Idle {
			sessions = slices.Delete(sessions, i, i+1)
		} else {
			i++
		}
	}
	for slot := range sessionSlots {
		row := Row{Submenu: make([]Row, 4)}
		if slot < len(sessions) {
			s := sessions[slot]
			end := intent.Intent{Verb: intent.EndSession, Target: s.ID}
			row.State, row.Label = s.State, words.Name(s.Name, nameWidth)+" — "+s.State.Words()
			row.Submenu = []Row{
				{Label: words.Join(s.Client, words.Shorten(words.Model(s.Model), 30), words.Closes(s, now))},
				{Label: control.Abbreviate(s.ContextTokens) + " tokens in context"},
				{Label: control.Abbreviate(s.Spent.Tokens()) + " tokens spent"},
				{Label: end.Label("End Session", status), Intent: end},
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func providerActions(p control.Provider) []Row {
	when := func(possible bool, verb intent.Verb) intent.Intent {
		if !possible {
			return intent.Intent{}
		}
		return intent.Intent{Verb: verb, Target: p.ID}
	}
	records := Row{Label: "Clear Ended Records (unreadable)…", Intent: when(true, intent.ClearRecords)}
	if n := p.EndedRecords; n != nil {
		records = Row{Label: fmt.Sprintf("Clear Ended Records (%d)…", *n), Intent: when(*n > 0, intent.ClearRecords)}
	}
	mode := Row{
		Label: "Keep Conversations Resumable", Tooltip: control.ResumableGain + " " + control.ResumablePrice,
		Checkable: true, Checked: p.Mode == control.Resumable, Intent: when(true, intent.UseResumable),
	}
	if mode.Checked {
		mode.Intent.Verb = intent.UseLive
	}
	return []Row{
		{Label: "End Idle Sessions…", Intent: when(len(intent.Idle(p)) > 0, intent.EndIdle)},
		records,
		{Label: words.SignIn(p), Intent: when(p.CLI.Path != "", intent.SignIn)},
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
		{Label: "Open Window", Intent: intent.Intent{Verb: intent.Open}},
		{Label: "Set Up Codex…", Intent: intent.Intent{Verb: intent.SetUpCodex}},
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
