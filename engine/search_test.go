package engine_test

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

var (
	searching = setup{sessions: `"mode": "resumable", "carryOverTokens": 0`, provider: `"webSearch": true,`}
	lookUp    = scripted.Search("QUERY", "https://example.com/a")
)

// withSearch gives a chat the hosted tool, with any further members.
func withSearch(chat *groktest.Chat, members string) *groktest.Chat {
	return chat.With(func(c *groktest.Chat) {
		c.Tools = append(slices.Clip(c.Tools), jsontext.Value(`{"type":"web_search"`+members+`}`))
	})
}

func (w *world) offeredSearch() bool {
	return slices.Contains(w.backend.Last().Tools, scripted.Tool{Type: "web_search"})
}

func TestASearchIsPartOfTheHistory(t *testing.T) {
	onBoth(t, searching, func(_ *testing.T, w *world) {
		chat := withSearch(w.chat(), "")
		w.backend.Next(text("BEFORE"), lookUp, text("AFTER"), echo)
		reply := w.say(chat, user("FIRST"))
		w.equal("the search", []any{w.offeredSearch(), reply.Items[1].Type}, "[true web_search_call]")
		w.backend.Next(lookUp, text("FOUND"))
		w.say(chat, result(reply.Calls()[0], "RESULT"))
		w.cached()
		w.restart()
		edited := chat.With(func(*groktest.Chat) {})
		w.say(chat, user("MISTAKE"))
		w.cached()
		w.say(edited, user("SECOND"))
		w.heard("FIRST", "RESULT", "FOUND", "SECOND")
		w.neverHeard("MISTAKE")
		w.carriedOver(0)
		w.equal("the web searches and look-ups", w.searchesBooked(), "[2 0]")
		for _, name := range w.filesHolding("QUERY") {
			w.equal(name+" is a transcript", strings.Contains(name, "/sessions/"), true)
		}
	})
}

func (w *world) searchesBooked() []int64 {
	total := ask(w, control.GetUsage, control.UsageQuery{}).Total
	return []int64{total.WebSearches, total.Searches}
}

func TestTurningSearchOffHoldsFromTheNextStep(t *testing.T) {
	onBoth(t, searching, func(_ *testing.T, w *world) {
		chat := withSearch(w.chat(), "")
		w.backend.Next(lookUp, echo)
		call := w.say(chat, user("FIRST")).Calls()[0]
		ask(w, control.SetWebSearch, control.WebSearch{})
		w.say(chat, result(call, "RESULT"))
		w.equal("search is offered, and is on", []bool{w.offeredSearch(), w.status().WebSearch}, "[false false]")
		ask(w, control.SetWebSearch, control.WebSearch{On: true})
		w.say(chat, user("SECOND"))
		w.equal("search is offered again", w.offeredSearch(), true)
		w.heard("FIRST", "RESULT", "SECOND")
		w.carriedOver(0)
	})
}

func TestACompactionDoesNotSearchOnceThatIsOff(t *testing.T) {
	w := onFake(t, searching)
	chat := withSearch(w.chat(), "")
	w.say(chat, user("FIRST"))
	ask(w, control.SetWebSearch, control.WebSearch{})
	w.say(chat.With(func(c *groktest.Chat) { c.Tools, c.Metadata = nil, `{"request_kind":"compaction"}` }), user("Sum up."))
	w.equal("search is offered", w.offeredSearch(), false)
	w.heard("FIRST", "Sum up.")
}

func TestASearchThatWasNotLetThroughClosesTheSession(t *testing.T) {
	for _, asks := range []bool{false, true} {
		w := newWorld(t, setup{sessions: `"mode": "resumable"`, provider: fmt.Sprintf(`"webSearch": %t,`, !asks)})
		chat := w.chat()
		if asks {
			chat = withSearch(chat, "")
		}
		w.backend.Next(lookUp, text("FOUND"))
		w.equal("answered, and offered", []bool{w.try(chat, user("go")).OK(), w.offeredSearch()}, "[false false]")
		w.awaitSessions(0)
	}
}

func TestASearchsLimitsAreKeptOrRefused(t *testing.T) {
	w := onFake(t, searching)
	refusal := w.fails(400, "invalid_request", withSearch(w.chat(), `,"filters":{"allowed_domains":["a.com"]}`), user("go"))
	w.equal("it is named", strings.Contains(refusal.Message, "filters.allowed_domains"), true)
	w.modelCalls(0)
	w.backend.Next(lookUp, lookUp, scripted.Hang())
	reply := w.try(withSearch(w.chat(), "").With(func(c *groktest.Chat) { c.Extra = []byte(`{"max_tool_calls":1}`) }), user("go"))
	w.equal("the code", reply.Error.Code, "no_progress")
	w.heard("at most 1 web searches")
}

func TestAHistoryWithSearchesIsStillCleared(t *testing.T) {
	w := onReal(t, searching)
	chat := withSearch(w.chat(), "")
	w.reading(func(r *scripted.Request) []scripted.Step {
		return sized(r, scripted.Thought("hm"), lookUp, scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, len(w.backend.Requests()))))
	})
	w.say(chat, user("FIRST"))
	w.read(chat, 0, clearedBy)
	w.neverHeard(page(0), "not executed")
	w.heard("FIRST", page(clearedBy-1))
}

func TestAOneShotSearches(t *testing.T) {
	w := onReal(t, setup{provider: searching.provider})
	w.backend.Next(lookUp, text("FOUND"))
	reply := w.say(withSearch(w.script(), ""), user("go"))
	w.equal("the reply", []any{w.offeredSearch(), reply.Items[0].Type, reply.Text(), w.searchesBooked()}, "[true web_search_call FOUND [1 0]]")
}
