package engine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestAChatThatComesBackIsToldOnlyWhatIsNew(t *testing.T) {
	w := onFake(t, resumable)
	first := w.chat()
	w.say(first, user("FIRST"))
	w.backend.Next(scripted.Reject(402, "no"))
	w.fails(429, "usage_limit_reached", first, user("REFUSED"))
	w.restart()

	w.equal("the origin of a stranger", ask(w, control.TraceOrigin, []string{"away", "unknown"}).ID, "")
	w.equal("the origin", ask(w, control.TraceOrigin, []string{"away", "unknown", first.Thread}).ID, first.Thread)
	back := w.chat()
	back.Metadata = `{"forked_from_thread_id":"away"}`
	back.History = append(slices.Clone(first.History), user("REFUSED"),
		groktest.Message("developer", "<model_switch>\nGo on by these:\n\nYou are Codex, an agent based on GPT-6."),
		groktest.Message("developer", "<model_instructions>\nThe model is new.\nGo on by these:\n\nYou are Codex, an agent based on GPT-6."))
	w.refused("unexpected_tail", elsewhere(back, 100), user("AGAIN"))
	ask(w, control.GrantHandOff, "away")
	w.say(back, user("AGAIN"))
	w.heard("FIRST", "REFUSED", "<earlier_reply>\n(said 99)", "AGAIN")
	w.neverHeard("<earlier_user>\nFIRST")
	w.neverHeard("GPT-6")
}

func TestARefusalOverTheAllowanceGivesTheResetAndTellsOnlyCodexOfTheWayOn(t *testing.T) {
	w := onFake(t, setup{before: func(w *world) { w.backend.Change(func(a *scripted.Account) { a.UsedPercent = new(100.0) }) }})
	reset := control.Moment(*w.await("the meter", metered).Allowance.ResetsAt, time.Now())
	for originator, told := range map[string]bool{"codex-tui": true, "": false} {
		chat := w.chat()
		chat.Originator, chat.Metadata = originator, "{}"
		w.backend.Next(scripted.Reject(402, "no"))
		refusal := w.fails(429, "usage_limit_reached", chat, user("hi"))
		for _, words := range []string{refusal.Message, w.gateway.Status().Notices[0].Detail} {
			w.equal(words, []bool{strings.Contains(words, reset), strings.Contains(words, "handoff --back")}, []bool{true, told})
		}
	}
}
