package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestEachMessageHasItsCostAndTheCausesOfItsCacheMisses(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		next := func(reply scripted.Step, cents, cached int64) {
			w.backend.Next(reply, scripted.Bill(scripted.Usage{Input: 9000, Cached: cached, CostTicks: cents * 1e8}))
		}
		next(echo, 1, 0)
		w.say(chat, user("FIRST"))
		next(text("ok"), 2, 9000)
		w.say(chat, result(lastCall(chat), "ONE"), user("IN MID-TURN"))
		next(text("summary"), 4, 0)
		w.say(chat.With(compaction), user("Summarise."))
		next(text("ok"), 8, 0)
		chat.History = append(chat.History[:2], user("Another language model started to solve this problem"))
		w.say(chat, user("THIRD"))
		next(text("ok"), 16, 0)
		chat.Model = "grok/grok-4.7-fast"
		w.say(chat, user("THIRD"))

		id := ask(w, control.GetUsage, control.UsageQuery{ByConversation: true}).Conversations[0].ID
		var rows []string
		for _, m := range ask(w, control.GetUsage, control.UsageQuery{Conversation: id}).Messages {
			rows = append(rows, fmt.Sprint(m.Calls, " ", m.Cost(), m.MissCauses))
		}
		w.equal("the messages", strings.Join(rows, ", "), "1 $0.01[], 2 $0.06[unknown], 1 $0.08[compaction], 1 $0.16[model_change]")
	})
}

func TestAMessageStopsAtItsShareOfTheAllowanceUntilTheNext(t *testing.T) {
	w := onFake(t, resumable)
	read := func(percent float64) {
		w.backend.Change(func(a *scripted.Account) { a.UsedPercent = &percent })
		ask(w, control.Refresh, "")
	}
	step := func(chat *groktest.Chat) { w.say(chat, result(lastCall(chat), "ONE")) }
	read(10)
	w.reading(nil)
	w.backend.Change(func(a *scripted.Account) { a.UsedPercent = new(30.0) }) // elsewhere, and not read yet
	chat := w.chat()
	w.say(chat, user("FIRST"))
	read(30)
	read(39)
	step(chat)
	read(40)
	stopped := result(lastCall(chat), "TWO")
	w.equal("the stop names the limit", strings.Contains(w.fails(400, "limit_reached", chat, stopped).Message, "10%"), true)
	w.restart()
	w.fails(400, "limit_reached", chat, stopped)
	w.say(chat, stopped, user("SECOND"))
	step(chat)
	w.heard("FIRST", "TWO", "SECOND")
}
