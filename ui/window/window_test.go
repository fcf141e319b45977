package window

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
)

func TestALossIsExplainedAndCancelIsTheDefault(t *testing.T) {
	for _, c := range []struct{ button, warning, confirm, call string }{
		{"Forget All…", "Forget 1 saved conversation?", "Forget All", "forget parked grok"},
		{"Clear…", "Clear 3 ended records?\n" + control.ClearWarning, "Clear Records", "clear grok"},
	} {
		r := open(t, healthy(1))
		for _, key := range []fyne.KeyName{fyne.KeyReturn, fyne.KeyEscape} {
			r.tap(c.button)
			r.see(c.warning)
			r.press(key)
		}
		r.tap(c.button)
		r.tap(c.confirm)
		r.called(c.call)
		(<-r.posted)()
		if len(r.calls) > 0 {
			t.Errorf("cancelling called %q", <-r.calls)
		}
	}
}

func TestAConversationOpensToItsMessagesAndWhatCanBeDoneWithIt(t *testing.T) {
	for sessions, c := range []struct{ id, button, warning, confirm, call string }{
		{"c1", "Forget…", control.ForgetWarning, "Forget", "forget c1"},
		{"s0", "End…", "It is not resumable", "End Session", "end s0"},
	} {
		r := open(t, healthy(sessions))
		record(r, "usage", control.GetUsage, control.Usage{Messages: []control.MessageUsage{
			{At: new(time.Now()), Calls: 2, CostUSD: new(0.25), CacheMisses: 1, MissCauses: []turn.Miss{turn.AfterPause}},
		}})
		r.tap("Details")
		r.called("usage { false " + c.id + "}")
		r.see("2 model calls · $0.25\nMissed the cache: a pause")
		r.tap(c.button)
		r.see(c.warning)
		r.tap(c.confirm)
		r.called(c.call)
	}
}

func TestWorkComesFirstAndATroubleShowsOnce(t *testing.T) {
	status := healthy(2)
	status.Providers[0].Sessions[0].State, status.Providers[0].Sessions[0].Title = turn.Thinking, "WORKING"
	status.Notices = []control.Notice{{Severity: turn.Fault, Title: "TROUBLE", Detail: "Its cause."}}
	var seen []string
	for _, t := range onShow[*text](open(t, status)) {
		if said := t.segment.Text; said == "TROUBLE" || said == "thinking" || said == "idle" || strings.HasPrefix(said, "used ") {
			seen = append(seen, said)
		}
	}
	if got := strings.Join(seen, "|"); got != "TROUBLE|thinking|idle|used just now" {
		t.Error(got)
	}
}

func withLogin(login control.Login) control.Status {
	status := healthy(0)
	status.Providers[0].Login = &login
	return status
}

func TestSignInShowsTheCodeAndEachEnding(t *testing.T) {
	waiting := withLogin(control.Login{State: control.LoginWaiting, Code: "AB-12", URL: "https://example.test/d"})
	for state, words := range map[control.LoginState]string{
		control.LoginSucceeded: "You are signed in", control.LoginDenied: "was denied", control.LoginExpired: "code expired", control.LoginFailed: "failed",
	} {
		r := open(t, waiting)
		r.tap("Reconnect…")
		r.called("login grok")
		r.see("AB-12")
		r.w.Handle(intent.Intent{Verb: intent.SignIn, Target: "grok"}) // shows the same one
		r.tap("Open Browser")
		r.called("browse https://example.test/d")
		r.set(withLogin(control.Login{State: state}))
		r.see(words)
		if (r.button("Try Again") == nil) != (state == control.LoginSucceeded) {
			t.Errorf("%s: only a failure should offer to try again", state)
		}
	}
}

func TestSignInOpensOnlyWebLinksAndCanBeCancelled(t *testing.T) {
	r := open(t, withLogin(control.Login{State: control.LoginWaiting, Code: "AB-12", URL: "file:///notes.txt"}))
	r.tap("Reconnect…")
	r.called("login grok")
	r.see("AB-12")
	if r.button("Open Browser") != nil {
		t.Error("a file can be opened")
	}
	r.press(fyne.KeyEscape)
	r.called("cancel grok")
}

func TestSettingsAreCheckedAndTypingSurvivesAnUpdate(t *testing.T) {
	r := open(t, healthy(0))
	r.tap("Settings")
	limit := onShow[*entry](r)[0]
	for _, wrong := range []string{"17", "0", "many", ""} {
		limit.SetText(wrong)
		r.see("must be from 1 to 16")
		limit.OnSubmitted(wrong)
	}
	limit.SetText("8")
	r.set(healthy(3))
	limit.OnSubmitted("8")
	r.called("set {grok {live 8 30 25 0}}")
	if len(onShow[*widget.RadioGroup](r)) != 1 {
		t.Error("the modes are on show before Advanced is")
	}
	r.tap("Show Advanced")
	onShow[*widget.RadioGroup](r)[0].SetSelected("Resumable")
	r.called("set {grok {resumable 8 30 25 0}}")
}

func TestAShortcutLeavesAFieldBehind(t *testing.T) {
	r := open(t, healthy(0))
	r.tap("Settings")
	limit := onShow[*entry](r)[0]
	r.w.native.Canvas().Focus(limit)
	limit.TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.Key1, Modifier: fyne.KeyModifierShortcutDefault})
	if focused := r.w.native.Canvas().Focused(); r.w.current != r.w.sessions || focused != nil {
		t.Errorf("on %s, with the focus on %T", r.w.current.name, focused)
	}
}

func TestUsageAndDoctorShowWhatTheyFetch(t *testing.T) {
	r := open(t, healthy(0))
	spend := control.Spend{FreshInputTokens: 1000, CachedInputTokens: 3000, ModelCalls: 1, CostUSD: new(1.25)}
	record(r, "usage", control.GetUsage, control.Usage{Today: spend, Month: []control.DayUsage{{Day: "2027-01-01"}, {Day: "2027-01-02", Spend: spend}}})
	record(r, "doctor", control.Doctor, control.Report{Findings: []control.Finding{{Name: "Port", Verdict: control.Failed, Fix: "Free it."}}})
	r.tap("Usage")
	r.see("Sat 2 Jan · $1.25 · 1 model call\n$2.00")
	r.tap("Doctor")
	r.see("1 check failed")
	r.see("Free it.")
}

func TestEveryScreenCopesWithNoSettings(t *testing.T) {
	r := open(t, control.Status{Problem: &control.Notice{Title: "The settings file has a mistake"}})
	for _, entry := range r.w.sidebar.entries {
		r.tap(entry.screen.name)
		r.see("The settings file has a mistake")
	}
}

func TestLongNamesDoNotWidenTheWindowAndUpdatesKeepTheFocus(t *testing.T) {
	r := open(t, healthy(16))
	if least, room := r.w.content.MinSize().Width, r.w.scroll.MinSize().Width; least > 600 || room > 600 {
		t.Errorf("the screen needs %v points", least)
	}
	details, fewer := r.button("Details"), healthy(16)
	fewer.Providers[0].Sessions = fewer.Providers[0].Sessions[1:]
	r.set(fewer)
	if r.button("Details") != details {
		t.Error("the row was built again")
	}
}

// BenchmarkUpdate times a change to every session, short of painting it.
func BenchmarkUpdate(b *testing.B) {
	for _, sessions := range []int{1, 16} {
		b.Run(fmt.Sprintf("sessions=%d", sessions), func(b *testing.B) {
			status := healthy(sessions)
			r := open(b, status)
			for b.Loop() {
				for i := range sessions {
					status.Providers[0].Sessions[i].Spent.CostUSD = new(float64(b.Elapsed()))
				}
				r.w.SetStatus(status)
			}
		})
	}
}

func TestChangingOneSavingKeepsTheOthers(t *testing.T) {
	status := healthy(0)
	status.Savings = control.Savings{LoopGuard: true, Context: control.LeanContext}
	r := open(t, status)
	saved := make(chan control.Savings, 1)
	control.SetSavings.Handle(r.hub, func(_ context.Context, s control.Savings) (control.None, error) {
		saved <- s
		return control.None{}, nil
	})
	r.tap("Settings")
	checks := onShow[*widget.Check](r)
	checks[slices.IndexFunc(checks, func(c *widget.Check) bool { return c.Text == "Micro-skills" })].SetChecked(true)
	if got, want := <-saved, (control.Savings{LoopGuard: true, MicroSkills: true, Context: control.LeanContext}); got != want {
		t.Errorf("saved %+v", got)
	}
}

// BenchmarkOpen builds the window and lays its first screen out, short of painting it.
func BenchmarkOpen(b *testing.B) {
	for _, saved := range []int{1, 2000} {
		b.Run(fmt.Sprintf("conversations=%d", saved), func(b *testing.B) {
			status := healthy(4)
			for n := range saved - 1 {
				status.Providers[0].Saved = append(status.Providers[0].Saved, control.Saved{ID: fmt.Sprint(n), Title: "Fix the cart"})
			}
			for b.Loop() {
				open(b, status)
			}
		})
	}
}

func TestAnAccountIsAddedAndSignedInToAndRemovedAfterAQuestion(t *testing.T) {
	status := healthy(0)
	r := open(t, status)
	record(r, "add", control.AddAccount, control.None{})
	record(r, "remove", control.RemoveAccount, control.None{})
	r.tap("Settings")
	if r.button("Remove…") != nil {
		t.Error("the only account can be removed")
	}
	r.tap("Add Account…")
	onShow[*entry](r)[0].SetText(" work ")
	r.tap("Add and Sign In")
	r.called("add work")
	(<-r.posted)()
	r.called("login work")
	r.w.closeDialog()
	status.Providers = append(status.Providers, control.Provider{ID: "work"})
	r.set(status)
	r.tap("Remove…")
	r.see(control.RemoveWarning("grok"))
	r.tap("Remove")
	r.called("remove grok")
}

func TestResumeCopiesTheCommand(t *testing.T) {
	r := open(t, healthy(0))
	record(r, "usage", control.GetUsage, control.Usage{})
	record(r, "find", control.FindChat, control.Chat{})
	record(r, "connection", control.GetConnection, control.Connection{Program: "gateway"})
	r.tap("Details")
	(<-r.posted)()
	r.tap("Resume")
	r.see("Paste this into a terminal")
	if got := r.w.app.Clipboard().Content(); got != "gateway resume c1" {
		t.Errorf("copied %q", got)
	}
}

func TestAFieldFollowsAChangeFromOutsideAndIsAppliedOnClosing(t *testing.T) {
	status := healthy(0)
	r := open(t, status)
	r.tap("Settings")
	fields := onShow[*entry](r)
	r.w.native.Canvas().Focus(fields[0])
	status.Providers[0].Settings.Max = 5
	r.set(status)
	r.w.native.Canvas().Focus(fields[1])
	fields[1].SetText("2,5")
	r.see("must be from")
	fields[1].SetText("25,000")
	r.w.Finish()
	r.called("set {grok {live 5 30 25 25000}}")
}
