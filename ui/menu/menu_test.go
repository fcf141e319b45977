package menu

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gateway/assets"
	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
)

var now = time.Date(2027, 3, 1, 12, 0, 0, 0, time.Local)

func healthy(sessions int) control.Status {
	p := control.Provider{
		ID: "grok", Label: "Grok", CLI: control.CLI{Path: "/bin/grok"}, SignedIn: true, Email: "a@example.test", Mode: control.Live,
		Allowance: control.Allowance{UsedPercent: new(38.0), CheckedAt: &now, ResetsAt: new(now.Add(48 * time.Hour))},
		Capacity:  control.Capacity{Max: 16, Live: sessions, Remaining: 16 - sessions}, EndedRecords: new(3),
	}
	for i := range sessions {
		p.Sessions = append(p.Sessions, control.Session{
			ID: fmt.Sprint(i), Project: "api", Model: "grok/grok-4.7", State: turn.Idle, HasSlot: true, ClosesAt: new(now.Add(12 * time.Minute)),
		})
	}
	return control.Status{Endpoint: "http://127.0.0.1:1/v1", Codex: control.Codex{Profile: true}, Providers: []control.Provider{p}}
}

func find(m Menu, text string) (Row, bool) {
	for _, row := range slices.Concat(m.Sections...) {
		for _, r := range append([]Row{row}, row.Submenu...) {
			if strings.Contains(r.Label, text) {
				return r, true
			}
		}
	}
	return Row{}, false
}

func TestRowsAndIconFollowTheStatus(t *testing.T) {
	type (
		S = *control.Status
		P = *control.Provider
	)
	refusal := control.Notice{Severity: turn.Warning, Title: "Refused", At: now, Notify: true}
	for _, c := range []struct {
		row      string
		verb     intent.Verb
		activity assets.Activity
		change   func(S, P)
	}{
		{"2 of 16 sessions, 14 free", "", assets.Idle, func(S, P) {}},
		{"api — idle", "", assets.Idle, func(S, P) {}},
		{"grok-4.7 · closes in 12 min", "", assets.Idle, func(S, P) {}},
		{"api: Fix the cart — waiting for a slot", "", assets.Working, func(_ S, p P) { p.Sessions[0].Title, p.Sessions[0].State = "Fix the cart", turn.Queued }},
		{"Carry Over… shop · about 75.0k tokens", intent.CarryOver, assets.Idle, func(_ S, p P) {
			p.CarryOver = []control.CarryOver{{ID: "c", Project: "shop", Tokens: 75_000}}
		}},
		{"Pause", intent.Pause, assets.Idle, func(S, P) {}},
		{"Pause", intent.Unpause, assets.Paused, func(s S, _ P) { s.Paused = true }},
		{"Lasts until the reset", "", assets.Idle, func(_ S, p P) { p.Allowance.Lasts = true }},
		{"Runs out about Tuesday 15:00", "", assets.Idle, func(_ S, p P) { p.Allowance.RunsOutAt = new(now.Add(27*time.Hour + 10*time.Minute)) }},
		{"▰▰▰▰▰▰▱▱▱▱  62% left · resets Wednesday 12:00", intent.ShowUsage, assets.Idle, func(S, P) {}},
		{"Clear Ended Records (3)…", intent.ClearRecords, assets.Idle, func(S, P) {}},
		{"End Session…", intent.EndSession, assets.Idle, func(S, P) {}},
		{"Quit…", intent.Quit, assets.Idle, func(S, P) {}},
		{"Keep Conversations", intent.UseResumable, assets.Idle, func(S, P) {}},
		{"Keep Conversations", intent.UseLive, assets.Idle, func(_ S, p P) { p.Mode = control.Resumable }},
		{"Clear Ended Records (0)…", "", assets.Idle, func(_ S, p P) { p.EndedRecords = new(0) }},
		{"Clear Ended Records (unreadable)…", intent.ClearRecords, assets.Idle, func(_ S, p P) { p.EndedRecords = nil }},
		{"End Idle Sessions…", "", assets.Idle, func(_ S, p P) { p.Sessions = nil }},
		{"waiting for a tool", "", assets.Working, func(_ S, p P) { p.Sessions[0].State = turn.WaitingForTool }},
		{"Allowance unknown · resets Wednesday", intent.ShowUsage, assets.Idle, func(_ S, p P) { p.Allowance.UsedPercent = nil }},
		{"62% left (old)", intent.ShowUsage, assets.Idle, func(_ S, p P) { p.Allowance.CheckedAt = new(now.Add(-time.Hour)) }},
		{" 1% left", intent.ShowUsage, assets.Idle, func(_ S, p P) { p.Allowance.UsedPercent = new(99.9) }},
		{" 0% left", intent.ShowUsage, assets.Idle, func(_ S, p P) { p.Allowance.UsedPercent = new(104.0) }},
		{"Allowance unknown", intent.ShowUsage, assets.Idle, func(_ S, p P) {
			p.Allowance.CheckedAt, p.Allowance.ResetsAt = new(now.Add(-time.Hour)), new(now.Add(-time.Minute))
		}},
		{"Sign In…", intent.SignIn, assets.Attention, func(_ S, p P) { p.SignedIn = false }},
		{"Install the Grok CLI", intent.InstallTested, assets.Attention, func(_ S, p P) {
			p.CLI = control.CLI{Trouble: &control.Notice{Remedy: turn.Remedy{Action: turn.InstallCLI}}}
		}},
		{"Set Up Codex…", intent.SetUpCodex, assets.Idle, func(s S, _ P) { s.Codex.Profile = false }},
		{"3 model calls · $0.50 or more", "", assets.Idle, func(_ S, p P) {
			p.Sessions[0].Spent = control.Spend{ModelCalls: 3, UnpricedCalls: 1, CostUSD: new(0.5)}
		}},
		{"$5.00 of paid credit, not used", "", assets.Idle, func(_ S, p P) { p.Allowance.UsedPercent, p.Allowance.CreditUSD = new(100.0), 5 }},
		{"Use Grok in the Codex App", intent.CodexAppToGrok, assets.Idle, func(S, P) {}},
		{"Use Grok in the Codex App", "", assets.Attention, func(_ S, p P) { p.SignedIn = false }},
		{"Use Grok in the Codex App", intent.CodexAppBack, assets.Idle, func(s S, _ P) { s.Codex.Default = true }},
		{"Try Again", intent.Reload, assets.Attention, func(s S, _ P) {
			*s = control.Status{Problem: &control.Notice{Title: "Broken", Remedy: turn.Remedy{Action: turn.Reload}}}
		}},
		{"Copy Endpoint", "", assets.Idle, func(s S, _ P) { s.Endpoint = "" }},
		{"⚠ Refused", intent.ShowSessions, assets.Attention, func(s S, _ P) { s.Notices = []control.Notice{refusal} }},
		{"62% left", intent.ShowUsage, assets.Idle, func(s S, _ P) { s.Notices = []control.Notice{refusal}; s.Notices[0].Resolved = true }},
		{"62% left", intent.ShowUsage, assets.Idle, func(s S, _ P) { s.Notices = []control.Notice{refusal}; s.Notices[0].At = now.Add(-time.Hour) }},
		{"Open Doctor", intent.ShowDoctor, assets.Attention, func(s S, _ P) {
			s.Notices = []control.Notice{{Severity: turn.Fault, Remedy: turn.Remedy{Action: turn.RunDoctor}}}
		}},
		{"Quit the Demo", intent.Quit, assets.Idle, func(s S, _ P) { s.Demo = true }},
	} {
		t.Run(c.row, func(t *testing.T) {
			status := healthy(2)
			c.change(&status, &status.Providers[0])
			m := Build(status, now)
			if row, found := find(m, c.row); !found || row.Intent.Verb != c.verb || m.Icon.Activity != c.activity {
				t.Errorf("found %v with verb %q and activity %v in %v", found, row.Intent.Verb, m.Icon.Activity, m.Sections)
			}
		})
	}
}

// shown are the labels of the top level.
func shown(status control.Status) (labels []string) {
	for _, row := range slices.Concat(Build(status, now).Sections...) {
		if row.Label != "" {
			labels = append(labels, row.Label)
		}
	}
	return labels
}

func TestFourChatsTakeTwelveRowsAndWhatNeedsTheUserComesFirst(t *testing.T) {
	status := healthy(4)
	p := &status.Providers[0]
	p.Allowance.Lasts, p.Allowance.CreditUSD = true, 5
	p.Sessions = append(p.Sessions, control.Session{ID: "asleep", State: turn.Idle})
	if rows := shown(status); len(rows) != 12 || !strings.Contains(rows[0], "62% left") {
		t.Errorf("got %q", rows)
	}
	status.Codex.Profile = false
	if rows := shown(status); rows[0] != "Set Up Codex…" {
		t.Errorf("with Codex not set up: %q", rows)
	}
	p.SignedIn = false
	if rows := shown(status); rows[0] != "⚠ Sign in to Grok" || strings.Count(strings.Join(rows, "|"), "Sign In") != 1 {
		t.Errorf("signed out: %q", rows)
	}
}

func TestTheShapeStaysSoThatRowsChangeInPlace(t *testing.T) {
	troubled := healthy(16)
	troubled.Providers[0].SignedIn, troubled.Problem = false, &control.Notice{Detail: strings.Repeat("word ", 500)}
	if !slices.EqualFunc(Build(healthy(0), now).Sections, Build(troubled, now).Sections, func(a, b []Row) bool { return len(a) == len(b) }) {
		t.Error("the number of rows changed")
	}
}

func TestAnyNameMakesOneShortValidLine(t *testing.T) {
	status, name := healthy(1), "a\nb\x00\xff\u202e"+strings.Repeat("長", 300)
	status.Providers[0].Email, status.Providers[0].Sessions[0].Project = name, name
	status.Notices = []control.Notice{{Severity: turn.Fault, Project: name, Detail: name}}
	for _, row := range slices.Concat(Build(status, now).Sections...) {
		if !utf8.ValidString(row.Label) || strings.ContainsAny(row.Label, "\n\x00\u202e") || utf8.RuneCountInString(row.Label) > 70 {
			t.Errorf("%q", row.Label)
		}
	}
}

func TestOnlyWhatAgesNeedsATimer(t *testing.T) {
	if got := Build(healthy(1), now).Stale; !got.Equal(now.Add(time.Minute)) {
		t.Errorf("with a session: %v", got)
	}
	if got := Build(healthy(0), now.Add(72*time.Hour)).Stale; !got.IsZero() {
		t.Errorf("with nothing left to age: %v", got)
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, sessions := range []int{1, 16} {
		b.Run(fmt.Sprintf("sessions=%d", sessions), func(b *testing.B) {
			status := healthy(sessions)
			for b.Loop() {
				Build(status, now)
			}
		})
	}
}
