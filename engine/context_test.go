package engine_test

import (
	"testing"

	"gateway/engine/grok/groktest"
)

func TestContextRidesAlongInEveryMode(t *testing.T) {
	words := func(text string) []groktest.Part { return user(text).Content }
	for name, s := range map[string]setup{"live": {}, "resumable": resumable} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, s, func(_ *testing.T, w *world) {
				chat, blank := w.chat(), groktest.Item{Type: "bookmark", ID: "bm_1"}
				w.backend.Next(echo)
				call := w.say(chat, groktest.Item{Type: "function_call_output", Name: "goal", Output: words("GOAL")}).Calls()[0]
				remark := func(text string) groktest.Item {
					it := result(call, text)
					it.Name = "echo"
					return it
				}
				w.backend.Next(echo)
				next := w.say(chat, blank, remark("EARLY"), result(call, "RESULT-1"), groktest.Item{Type: "forecast", Note: "DRIZZLE"}).Calls()[0]
				w.say(chat, result(next, "RESULT-2"), remark("LATE"), user("<subagent_notification>DONE</subagent_notification>"))
				w.say(chat, groktest.Item{Type: "agent_message", Content: words("ALONE")}, blank)
				w.say(chat, user("LAST"))
				w.heard("GOAL", "EARLY", "RESULT-1", "DRIZZLE", "RESULT-2", "LATE", "DONE", "ALONE", "LAST")
				w.modelCalls(5)
				w.cached()
			})
		})
	}
}
