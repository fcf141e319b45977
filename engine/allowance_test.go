package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/savings/loopguard"
	"gateway/engine/turn"
)

func metered(p control.Provider) bool { return p.Allowance.CheckedAt != nil }

func TestTheMeterIsReadWithNoModelCallAndNoCLILeftRunning(t *testing.T) {
	// The real CLI asks for billing at one address only, so no other test may use it.
	onBoth(t, setup{address: scripted.FirstPartyAddress}, func(_ *testing.T, w *world) {
		account := w.backend.Change(func(*scripted.Account) {})
		p := w.await("the meter", metered)
		w.equal("the account", []any{p.Email, p.Plan, *p.Allowance.UsedPercent, p.Allowance.ResetsAt.Unix(), p.Allowance.Old},
			[]any{scripted.Email, scripted.Plan, 12.5, account.ResetsAt.Unix(), false})
		w.modelCalls(0)

		header := w.say(w.chat(), user("hi")).Header
		w.equal("Codex's headers", []string{header.Get("x-codex-primary-used-percent"), header.Get("x-codex-primary-window-minutes")}, "[12.5 10080]")
		w.backend.Next(scripted.Reject(402, "no"))
		w.equal("when it resets", w.fails(429, "usage_limit_reached", w.chat(), user("hi")).ResetsAt, account.ResetsAt.Unix())
	})
}

func TestAMissingPercentageIsUnknownAndNotZero(t *testing.T) {
	w := onFake(t, setup{before: func(w *world) { w.backend.Change(func(a *scripted.Account) { a.UsedPercent = nil }) }})
	allowance := w.await("the meter", metered).Allowance
	w.equal("what is known", []bool{allowance.UsedPercent != nil, allowance.ResetsAt != nil}, "[false true]")
	w.equal("Codex's header", w.say(w.chat(), user("hi")).Header.Get("x-codex-primary-used-percent"), "")
}

func TestTheUserIsToldOnceAtNinetyPercentAndOnceAtTheEnd(t *testing.T) {
	w := onFake(t, setup{})
	for _, test := range []struct {
		used float64
		want string
	}{{89, ""}, {91, "allowance_low"}, {95, ""}, {100, "usage_limit_reached"}, {100, ""}, {3, "allowance_back"}, {4, ""}, {90, "allowance_low"}} {
		w.backend.Change(func(a *scripted.Account) { a.UsedPercent = &test.used })
		w.restart() // so that only what is on disk can hold a repeat back
		ask(w, control.Refresh, "")
		told := ""
		for _, n := range w.gateway.Status().Notices {
			if n.Notify {
				told += string(n.Code)
			}
		}
		w.equal(fmt.Sprint("the notification at ", test.used), told, test.want)
	}
}

func TestANewPeriodTakesBackEveryWarningOfTheOldOne(t *testing.T) {
	w := onFake(t, setup{before: func(w *world) { w.backend.Change(func(a *scripted.Account) { a.UsedPercent = new(100.0) }) }})
	w.await("the meter", metered)
	reset := scripted.Do(func() {
		w.backend.Change(func(a *scripted.Account) { a.UsedPercent, a.ResetsAt = nil, a.ResetsAt.AddDate(0, 0, 7) })
	})
	w.backend.Next(reset, scripted.Reject(403, "Your team has used all available credits."))
	w.fails(429, "usage_limit_reached", w.chat(), user("hi"))
	w.await("the reading that follows a refusal", func(control.Provider) bool {
		return !slices.ContainsFunc(w.gateway.Status().Notices, func(n control.Notice) bool { return n.Severity == turn.Warning && !n.Resolved })
	})
}

func TestTheLedgerEqualsGroksFiguresAcrossARestart(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		bill := func(input, cached int64) scripted.Step {
			return scripted.Bill(scripted.Usage{Input: input, Cached: cached, Output: 10, CostTicks: 1e8})
		}
		w.backend.Next(scripted.Call("search_tool", `{"query":"x"}`), bill(1000, 0))
		w.backend.Next(echo, bill(1500, 1000))
		w.backend.Next(scripted.Reject(500, "no"))
		w.backend.Next(text("done"), bill(2000, 1500))
		w.backend.Next(echo, bill(2500, 2000)) // still open at the restart
		chat := w.chat()
		output := result(w.say(chat, user("go")).Calls()[0], "x")
		w.fails(502, "temporary_failure", chat, output)
		w.say(chat, output)
		w.say(chat, user("more"))
		w.restart()
		usage := ask(w, control.GetUsage, control.UsageQuery{})
		total := usage.Total
		w.equal("the total", []any{total.FreshInputTokens, total.CachedInputTokens, total.OutputTokens, total.ModelCalls, total.Searches, total.Cost()},
			"[2500 4500 40 4 1 $0.04]")
		w.equal("the summary", []any{usage.Week.ModelCalls, len(usage.Month), usage.Rows[0].Model}, []any{4, 30, groktest.Model})
	})
}

func TestACostThatWasNotReportedIsUnknown(t *testing.T) {
	w := onFake(t, setup{})
	w.backend.Next(echo)
	w.say(w.chat(), user("go"))
	w.killCLIs()
	w.awaitSessions(0)
	total := ask(w, control.GetUsage, control.UsageQuery{}).Total
	w.equal("the total", []any{total.ModelCalls, total.OutputTokens, total.Cost()}, "[1 20 unknown]")
}

func exited(code int, output string) string {
	return fmt.Sprintf("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code %d\nOutput:\n%s", code, output)
}

// run has the model run commands, each with the exit status that follows it.
func (w *world) run(chat *groktest.Chat, commands ...string) {
	w.Helper()
	for _, command := range commands {
		w.backend.Next(scripted.Use("echo", fmt.Sprintf(`{"cmd":%q}`, command[:len(command)-2])))
	}
	reply := w.say(chat, groktest.InFolder("/work/shop"), user("test it"))
	for _, command := range commands {
		reply = w.say(chat, result(reply.Calls()[0], exited(int(command[len(command)-1]-'0'), "output")))
	}
}

func TestTheLoopGuardAddsOneNoteAndThenTellsTheUser(t *testing.T) {
	for savings, notes := range map[string]int{"": 1, `"loopGuard": false`: 0} {
		t.Run(savings, func(t *testing.T) {
			w := onFake(t, setup{savings: savings})
			w.run(w.chat(), "make 2", "make 2", "make 2", "make 2", "make 2", "make 2")
			w.equal("the notes", strings.Count(w.backend.Last().Text(), loopguard.Note), notes)
			notices := w.gateway.Status().Notices
			w.equal("the notices", len(notices), notes)
			for _, n := range notices {
				w.equal("the notice", []any{n.Project, n.Notify, n.Resolved}, "[shop true false]")
			}
			w.modelCalls(7)
		})
	}
}

func TestAMicroSkillIsStatedOnceAfterThreeConversations(t *testing.T) {
	for savings, stated := range map[string]int{"": 0, `"microSkills": true`: 1} {
		t.Run(savings, func(t *testing.T) {
			w := onFake(t, setup{savings: savings})
			for range 3 {
				w.run(w.chat(), "pytest 1", "python -m pytest 0")
				w.neverHeard("`pytest` fails")
			}
			w.run(w.chat(), "ls 0", "ls -l 0")
			w.equal("the times stated", strings.Count(w.backend.Last().Text(), "`pytest` fails"), stated)
		})
	}
}
