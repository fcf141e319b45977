package engine_test

import (
	"fmt"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestPauseStopsRunningWorkAndOutlastsARestart(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		thinking, inTool, called := w.chat(), w.chat(), make(chan struct{})
		w.backend.Next(echo)
		output := result(w.say(inTool, user("TOOL")).Calls()[0], "RESULT")
		w.backend.Next(scripted.Do(func() { close(called) }), scripted.Hang())
		answered := w.begin(thinking, user("FIRST"))
		<-called
		ask(w, control.SetPaused, true)
		w.equal("the answer", (<-answered).Error.Code, "paused")

		w.restart()
		w.fails(400, "paused", inTool, output)
		w.fails(400, "paused", w.chat().With(func(c *groktest.Chat) { c.Thread = "" }), user("alone"))
		w.modelCalls(2)

		ask(w, control.SetPaused, false)
		w.say(thinking, user("SECOND"))
		w.heard("FIRST", "SECOND")
		w.say(inTool, output, user("ONWARD"))
		w.heard("TOOL", "RESULT", "ONWARD")
		w.carriedOver(0)
	})
}

func TestTheStepLimitStopsATurnAcrossARestartAndLetsALiveOneFinish(t *testing.T) {
	for mode, stops := range map[string]bool{"resumable": true, "live": false} {
		t.Run(mode, func(t *testing.T) {
			w := onFake(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode)})
			ask(w, control.SetLimits, control.Limits{StepsPerMessage: 3})
			w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
				return steps(scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, len(r.Input))))
			})
			chat := w.chat()
			reply := w.say(chat, user("go"))
			for range 2 {
				reply = w.say(chat, result(reply.Calls()[0], "fine"))
			}
			last := result(reply.Calls()[0], "LAST")
			if !stops {
				w.say(chat, last)
				return
			}
			w.fails(400, "limit_reached", chat, last)
			w.equal("it notifies", w.gateway.Status().Notices[0].Notify, true)
			w.restart()
			w.fails(400, "limit_reached", chat, last)
			w.say(chat, result(w.say(chat, last, user("ONWARD")).Calls()[0], "fine"))
			w.heard("LAST", "ONWARD")
			w.modelCalls(5)
		})
	}
}

func TestTheReserveIsKeptBackButALiveTurnFinishes(t *testing.T) {
	for mode, finishes := range map[string]bool{"resumable": false, "live": true} {
		t.Run(mode, func(t *testing.T) {
			w := onFake(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode), before: func(w *world) {
				w.backend.Change(func(a *scripted.Account) { a.UsedPercent = new(85.0) })
			}})
			chat := w.chat()
			w.backend.Next(echo)
			tail := []groktest.Item{result(w.say(chat, user("go")).Calls()[0], "RESULT")}
			ask(w, control.SetLimits, control.Limits{ReservePercent: 20})
			if finishes {
				w.say(chat, tail...)
				tail = nil
			}
			w.fails(400, "limit_reached", chat, append(tail, user("more"))...)
			ask(w, control.SetLimits, control.Limits{ReservePercent: 10})
			w.say(chat, append(tail, user("MORE"))...)
			w.heard("RESULT", "MORE")
		})
	}
}

func TestAWarningGoesWhenTheAllowanceComesBack(t *testing.T) {
	w := onFake(t, setup{})
	for _, used := range []float64{95, 20, 100, 95} {
		w.backend.Change(func(a *scripted.Account) { a.UsedPercent = &used })
		ask(w, control.Refresh, "")
		for _, n := range w.gateway.Status().Notices {
			if stands := n.Code == "allowance_low" && used >= 90 || used == 100; !n.Resolved && !stands {
				t.Errorf("at %v%%, %q still stands", used, n.Title)
			}
		}
	}
}

func TestUsageIsKeptByProject(t *testing.T) {
	w := onFake(t, setup{})
	for _, folder := range []string{"/a/shop", "/b/billing", "/b/billing"} {
		w.say(w.chat(), groktest.InFolder(folder), user("hi"))
	}
	w.say(w.chat(), user("nowhere"))
	usage := ask(w, control.GetUsage, control.UsageQuery{})
	var got []string
	for _, p := range usage.Projects {
		got = append(got, fmt.Sprintf("%s:%d", p.Project, p.ModelCalls))
	}
	w.equal("the projects, and the rows", []any{got, len(usage.Rows), usage.Rows[0].ModelCalls}, "[[billing:2 :1 shop:1] 1 4]")
	w.equal("the projects since tomorrow", len(ask(w, control.GetUsage, control.UsageQuery{Since: "9999-01-01"}).Projects), 0)
}

func TestEndReachesSubAgentsAndAParentThatHasNoSlot(t *testing.T) {
	w := onFake(t, setup{sessions: `"mode": "resumable", "max": 1`})
	parent, agent := w.chat(), w.chat()
	agent.Metadata = fmt.Sprintf(`{"thread_source":"subagent","parent_thread_id":%q}`, parent.Thread)
	w.backend.Next(echo)
	w.backend.Next(echo)
	waited := result(w.say(parent, user("DELEGATE")).Calls()[0], "x")
	worked := result(w.say(agent, user("TASK")).Calls()[0], "x")
	ask(w, control.EndSession, w.status().Saved[0].ID)
	w.fails(400, "stopped_by_user", agent, worked)
	w.fails(400, "stopped_by_user", parent, waited)
	w.modelCalls(2)
	w.say(parent, waited, user("go on"))
}

func TestACompactionLiftsNoBrake(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	w.say(chat, user("FIRST"))
	ask(w, control.EndIdle, "")
	unprompted := chat.With(func(c *groktest.Chat) {
		c.Metadata = `{"request_kind":"compaction","turn_id":"2","turn_trigger":"goal"}`
	})
	w.fails(400, "stopped_by_user", unprompted, user("Summarise."))

	w.say(chat.With(compaction), user("Summarise."))
	chat.History = append(chat.History[:2], user("Another language model started to solve this problem."))
	w.fails(400, "stopped_by_user", chat, groktest.Item{Type: "function_call_output", Name: "wake_up", Output: user("WAKE").Content})
	w.say(chat, user("SECOND"))
	w.modelCalls(3)
}

func TestTheWordDoesNotPayForAHistoryTwice(t *testing.T) {
	w := onFake(t, resumable)
	chat := elsewhere(w.chat(), 100)
	w.interrupt(chat, nil, user("carry over"))
	w.refused("unexpected_tail", chat, user("no, stop"))
}
