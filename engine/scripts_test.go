package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func (w *world) scriptWith(extra string) *groktest.Chat {
	return w.script().With(func(c *groktest.Chat) { c.Extra = []byte(extra) })
}

func TestScriptsThatDifferOnlyInsideTagsStayApart(t *testing.T) {
	w := onFake(t, resumable)
	document := func(name string) groktest.Item { return user("<document>" + name + "</document>\nRead this.") }
	alpha, bravo := w.script(), w.script()
	w.say(alpha, document("ALPHA"))
	w.say(bravo, document("BRAVO"))
	madeUp := alpha.With(func(c *groktest.Chat) { c.History = slices.Clone(c.History) })
	madeUp.History[1] = document("DELTA")
	w.say(madeUp, user("And?"))
	w.neverHeard("ALPHA", "BRAVO")
	alpha.History[0] = groktest.Message("developer", "NEWRULES")
	w.say(alpha, user("And?"))
	w.heard("NEWRULES", "ALPHA")
	w.neverHeard("BRAVO", "DELTA", "Be brief")
	w.carriedOver(1)
}

func TestTheRetryOfAFirstRequestIsTheSameConversation(t *testing.T) {
	w := onFake(t, resumable)
	w.backend.Next(scripted.Reject(http.StatusTooManyRequests, "slow down"))
	w.equal("the first try works", w.try(w.script(), user("ASK")).OK(), false)
	w.say(w.script(), user("ASK"))
	w.equal("the sessions", len(w.status().Sessions), 1)
	w.say(w.script(), user("ASK"))
	w.equal("with a second script", len(w.status().Sessions), 2)
}

func TestAHistoryThatCannotBeFollowedIsCarriedOverOnceForATurn(t *testing.T) {
	w := onFake(t, resumable)
	atStep := func(steps int) (items []groktest.Item) {
		items = append(items, user("ASK"))
		for n := range steps {
			id := fmt.Sprint("c", steps, "n", n)
			items = append(items, groktest.Item{Type: "function_call", CallID: id, Name: "echo", Arguments: "{}"}, result(groktest.Item{CallID: id}, "RESULT"))
		}
		return items
	}
	w.say(w.script(), atStep(1)...)
	w.refused("session_missing", w.script(), atStep(2)...)
	w.modelCalls(1)
}

func TestARequiredCallIsAskedForThreeTimes(t *testing.T) {
	w := onFake(t, resumable)
	w.fails(http.StatusOK, "no_progress", w.scriptWith(`{"tool_choice":"required"}`), user("ASK"))
	w.modelCalls(3)
}

func TestAScriptThatAsksNotToBeStoredIsGoneAfterAStop(t *testing.T) {
	w := onFake(t, resumable)
	private := w.scriptWith(`{"store":false}`)
	w.say(private, user("SECRET"))
	w.say(private, user("MORE"))
	w.cached()
	w.say(w.chat(), user("KEPT"))
	w.gateway.Close()
	w.equal("the files with each", []bool{len(w.filesHolding("SECRET")) > 0, len(w.filesHolding("KEPT")) > 0}, "[false true]")
}
