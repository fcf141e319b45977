package menu

import (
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
	if t == nil || words.HasOffer(t.Remedy, status) {
		return rows
	}
	rows[0] = Row{Label: "⚠ " + t.Title, Tooltip: t.Detail, Intent: intent.Intent{Verb: intent.ShowSessions}}
	for i, line := range wrap(t.Detail) {
		rows[1+i].Label = line
	}
	if remedy := intent.Remedy(t.Remedy, t.Provider, status); remedy.Verb != "" {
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

// setUpRow waits until nothing else stands in the way.
func setUpRow(trouble *words.Trouble, status control.Status) Row {
	if trouble != nil || !words.CodexNeedsSetUp(status) {
		return Row{}
	}
	return setUpCodex
}

// named says whose a row is, once there are several accounts.
func named(status control.Status, p control.Provider, label string) string {
	if len(status.Providers) == 1 {
		return label
	}
	return words.Shorten(p.Label, 20) + ": " + label
}

func meterRows(status control.Status, p control.Provider, now time.Time) []Row {
	if !p.SignedIn {
		return []Row{{Label: named(status, p, words.Account(p))}, {}}
	}
	meter := words.ReadMeter(p.Allowance, now)
	label := words.Join(meter.Figure, meter.Resets)
	if meter.Known {
		lit := (meter.Left*meterCells + 50) / 100
		label = strings.Repeat("▰", lit) + strings.Repeat("▱", meterCells-lit) + "  " + label
	}
	outlook := meter.Forecast
	if credit := words.Credit(p.Allowance, status.Limits); meter.Known && meter.Left == 0 && credit != "" {
		outlook = credit
	}
	return []Row{{Label: named(status, p, label), Intent: intent.Intent{Verb: intent.ShowUsage}}, {Label: words.Capital(outlook)}}
}

// signInRow is hidden while a trouble has that very button.
func signInRow(status control.Status, p control.Provider, above []Row) Row {
	row := Row{Label: named(status, p, words.SignIn(p)), Intent: when(p.CLI.Path != "", intent.SignIn, p)}
	if row.Enabled() && slices.ContainsFunc(above, func(other Row) bool { return other.Intent == row.Intent }) {
		return Row{}
	}
	return row
}

func when(possible bool, verb intent.Verb, p control.Provider) intent.Intent {
	if !possible {
		return intent.Intent{}
	}
	return intent.Intent{Verb: verb, Target: p.ID}
}

// sessionRows are those that have a slot, or wait for one. The window has all the others.
func sessionRows(status control.Status, p control.Provider, now time.Time) []Row {
	rows := []Row{{Label: words.Capacity(p)}}
	sessions := slices.DeleteFunc(words.Sessions(p), func(s control.Session) bool { return !s.HasSlot && s.State != turn.Queued })
	for slot := range sessionSlots {
		row := Row{Submenu: make([]Row, 4)}
		if slot < len(sessions) {
			s := sessions[slot]
			end := intent.Intent{Verb: intent.EndSession, Target: s.ID}
			row.State, row.Label = s.State, words.Name(s.Name, nameWidth)+" — "+s.State.Words()
			row.Submenu = []Row{
				{Label: words.Join(s.Client, words.Shorten(words.Model(s.Model), 30), words.Closes(s, now))},
				{Label: control.Abbreviate(s.ContextTokens) + " tokens in context"},
				{Label: words.Join(words.Count(int(s.Spent.ModelCalls), "model call"), words.CostSoFar(s.Spent))},
				{Label: end.Label("End Session", status), Intent: end},
			}
		}
		rows = append(rows, row)
	}
	return rows
}
