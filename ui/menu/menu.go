// Package menu turns a status into the menu's rows and icon. It is pure.
package menu

import (
	"fmt"
	"time"

	"gateway/assets"
	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

// Name is the app's name.
const Name = "Grok Gateway"

// A Menu is all that shows in the menu bar.
type Menu struct {
	Icon assets.Mark
	// Count stands beside the icon, such as "2/4". It is empty with no sessions.
	Count   string
	Tooltip string
	// Sections have lines between them. Their shape depends only on the number
	// of providers, so that an open menu can be changed in place.
	Sections [][]Row
	// Stale is when the clock alone changes the menu, and is zero for never.
	Stale time.Time
}

// A Row is one item. It is hidden when it has no label, and greyed when it has
// neither an intent nor a submenu.
type Row struct {
	Label, Tooltip     string
	Intent             intent.Intent
	Checkable, Checked bool
	// State is shown as a coloured dot, on macOS.
	State   turn.Activity
	Submenu []Row
}

// Enabled reports whether the row can be chosen.
func (r Row) Enabled() bool { return r.Intent.Verb != "" || len(r.Submenu) > 0 }

// Build returns the menu for a status at a moment.
func Build(status control.Status, now time.Time) Menu {
	trouble := words.Worst(status, now)
	live, limit, working := 0, 0, 0
	for _, p := range status.Providers {
		live, limit, working = live+p.Capacity.Live, limit+p.Capacity.Max, working+len(p.Sessions)-len(intent.Idle(p))
	}
	meter := lowestMeter(status, now)
	m := Menu{Icon: assets.Mark{Known: meter.Known, Left: meter.Left, Old: meter.Old}, Stale: stale(status, now)}
	if live > 0 {
		m.Count = fmt.Sprintf("%d/%d", live, limit)
	}
	name, state := Name, "Ready"
	if status.Demo {
		name += " Demo"
	}
	switch {
	case status.Paused:
		m.Icon.Activity, state = assets.Paused, "Paused"
	case trouble != nil && trouble.Urgent:
		m.Icon.Activity, state = assets.Attention, "Needs attention"
	case working > 0:
		m.Icon.Activity, state = assets.Working, "Working"
	case words.CodexNeedsSetUp(status):
		state = "Codex is not set up"
	}
	m.Tooltip = words.Join(name, state, fmt.Sprintf("%d of %s", live, words.Count(limit, "session")), meter.Figure)

	m.Sections = sections(status, trouble, now)
	return m
}

// sections lead with what needs the user, and then answer how much is left and what is running.
func sections(status control.Status, trouble *words.Trouble, now time.Time) [][]Row {
	urgent := append(troubleRows(trouble, status), setUpRow(trouble, status))
	actions := []Row{pauseRow(status)}
	for _, p := range status.Providers {
		urgent = append(urgent, carryOverRows(p)...)
	}
	var all [][]Row
	for _, p := range status.Providers {
		all = append(all, meterRows(status, p, now), sessionRows(status, p, now))
		actions = append(actions, signInRow(status, p, urgent))
	}
	if len(all) == 0 {
		all = append(all, nil)
	}
	all[0] = append(urgent, all[0]...) // in a section of their own, they would leave its line behind
	quit, label := intent.Intent{Verb: intent.Quit}, "Quit"
	if status.Demo {
		label += " the Demo"
	}
	return append(all, append(actions, Row{Label: "Open Window", Intent: intent.Intent{Verb: intent.Open}}, moreRow(status)),
		[]Row{{Label: quit.Label(label, status), Intent: quit}})
}

// lowestMeter is the account that will run out first.
func lowestMeter(status control.Status, now time.Time) words.Meter {
	lowest := words.ReadMeter(control.Allowance{}, now)
	for _, p := range status.Providers {
		if m := words.ReadMeter(p.Allowance, now); m.Known && (!lowest.Known || m.Left < lowest.Left) {
			lowest = m
		}
	}
	return lowest
}

func stale(status control.Status, now time.Time) (first time.Time) {
	consider := func(t time.Time) {
		if t.After(now) && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	for _, n := range status.Notices {
		if n.Severity == turn.Warning && !n.Resolved {
			consider(n.At.Add(words.WarningLife))
		}
	}
	for _, p := range status.Providers {
		if len(p.Sessions) > 0 {
			consider(now.Add(time.Minute))
		}
		if at := p.Allowance.CheckedAt; at != nil {
			consider(at.Add(control.OldAfter + time.Second))
		}
		if at := p.Allowance.ResetsAt; at != nil {
			consider(*at)
		}
	}
	return first
}
