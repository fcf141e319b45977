package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
)

// script is a chat that names no conversation.
func (w *world) script() *groktest.Chat {
	return w.chat().With(func(c *groktest.Chat) { c.Thread = "" })
}

func TestTwoScriptsThatOpenAlikeStayApart(t *testing.T) {
	w := onFake(t, resumable)
	one, other := w.script(), w.script()
	w.say(one, user("SAME"))
	w.say(other, user("SAME"))
	w.restart()
	w.backend.Next(echo)
	output := result(w.say(one, user("ONE")).Calls()[0], "RESULT")
	w.say(other, user("OTHER"))
	w.neverHeard("ONE")
	w.say(one, output)
	w.say(one, user("LAST"))
	w.heard("SAME", "ONE", "RESULT", "LAST")
	w.neverHeard("OTHER")
	w.equal("the seeds", w.backend.Seeds(), 2)
}

func TestAScriptThatEditsItsLastMessageGetsAFork(t *testing.T) {
	w := onFake(t, resumable)
	script := w.script()
	w.say(script, user("FIRST"))
	before := script.With(func(c *groktest.Chat) { c.History = slices.Clone(c.History) })
	w.say(script, user("MISTAKE"))
	w.say(before, user("SECOND"))
	w.heard("FIRST", "SECOND")
	w.neverHeard("MISTAKE")
	w.carriedOver(0)
}

func TestManyStandaloneCallsLeaveFewTracesAndTakeNobodysSlot(t *testing.T) {
	w := onFake(t, resumable)
	w.say(w.chat(), user("MINE"))
	for n := range 30 {
		w.say(w.script(), user(fmt.Sprint("call ", n)))
	}
	p := w.status()
	files, _ := filepath.Glob(filepath.Join(w.home, "gateway/resumable/*.json"))
	w.equal("the first row, and what is listed", []any{p.Sessions[0].Title, len(p.Sessions), len(p.Saved), *p.EndedRecords}, "[MINE 4 0 0]")
	w.equal("few are stored, and no notice is", len(files) <= 18 && len(w.gateway.Status().Notices) == 0, true)
}

func TestAnEarlierResponseIsABranchAndAnUnknownOneIsRefused(t *testing.T) {
	w := onFake(t, resumable)
	after := func(id, words string) *groktest.Reply {
		return w.try(w.script().With(func(c *groktest.Chat) {
			c.History, c.Extra = nil, fmt.Appendf(nil, `{"previous_response_id":%q}`, id)
		}), user(words))
	}
	first := w.say(w.script(), user("FIRST"))
	second := after(first.ID, "SECOND")
	w.equal("the branch is answered", after(first.ID, "BRANCH").OK(), true)
	w.heard("Be brief", "FIRST", "BRANCH")
	w.neverHeard("SECOND")
	after(second.ID, "THIRD")
	w.heard("FIRST", "SECOND", "THIRD")
	w.equal("the reason", after("resp_other", "x").Error.Reason, "session_missing")
	w.modelCalls(4)
}

func TestAScriptsLongHistoryCanBeGrantedByItsID(t *testing.T) {
	w := onFake(t, resumable)
	script := elsewhere(w.script(), 100)
	w.refused("session_missing", script, user("go on"))
	ask(w, control.GrantCarryOver, w.status().CarryOver[0].ID)
	w.say(script, user("go on"))
	w.say(script, user("NEXT"))
	w.cached()
}
