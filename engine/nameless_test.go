package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/session"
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

func TestManyStandaloneCallsTakeNobodysSlotAndAreKeptForADay(t *testing.T) {
	w := onFake(t, resumable)
	w.say(w.chat(), user("MINE"))
	oldest := w.script()
	w.say(oldest, user("OLDEST"))
	for n := range 30 {
		w.say(w.script(), user(fmt.Sprint("call ", n)))
	}
	p := w.status()
	w.equal("the first row, and what is listed", []any{p.Sessions[0].Title, len(p.Sessions), len(p.Saved), *p.EndedRecords}, "[MINE 4 0 0]")
	w.equal("the notices", w.gateway.Status().Notices, "[]")

	w.restart()
	w.say(oldest, user("AGAIN"))
	w.heard("OLDEST", "AGAIN")
	w.carriedOver(0)

	w.gateway.Close()
	for _, path := range w.savedFiles() {
		w.must(os.Chtimes(path, time.Time{}, time.Now().Add(-25*time.Hour)))
	}
	w.start()
	w.equal("the chat, the longer script and the latest single exchanges", len(w.savedFiles()), 1+1+16)
}

func (w *world) savedFiles() []string {
	files, _ := filepath.Glob(filepath.Join(w.home, "gateway/resumable/*.json"))
	return files
}

func TestAChatGoesAheadOfScriptsThatNeverAnswerTheirCalls(t *testing.T) {
	w := onFake(t, setup{sessions: `"mode": "resumable", "max": 1`})
	w.gateway.Retime(func(s *session.Settings) { s.Abandoned = time.Hour })
	w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(echo) })
	w.say(w.script(), user("HOLDER"))
	var answers []<-chan *groktest.Reply
	for n, chat := range []*groktest.Chat{w.script(), w.script(), w.chat()} {
		answers = append(answers, w.begin(chat, user(fmt.Sprint("WAITER", n))))
		w.awaitSessions(n + 2)
	}
	w.gateway.Retime(func(s *session.Settings) { s.Abandoned = 0 })
	for _, answered := range answers {
		w.equal("it is answered", (<-answered).OK(), true)
	}
	w.must(w.backend.Requests()[1].Once("WAITER2"))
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
