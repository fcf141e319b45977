package engine_test

import (
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

// page is 5,000 tokens, and clearedBy is how many steps of that size it takes to clear some.
func page(n int) string { return fmt.Sprintf("PAGE-%d.", n) + strings.Repeat(" word", 4000) }

const clearedBy = 20

// sized adds a bill for the request's true size to a reply.
func sized(r *scripted.Request, reply ...scripted.Step) []scripted.Step {
	return append(reply, scripted.Bill(scripted.Usage{Input: int64(len(r.Text()) / 4), Output: 10, CostTicks: 1}))
}

// reading makes the model ask for a page at each call, unless also gives it another reply.
func (w *world) reading(also func(*scripted.Request) []scripted.Step) {
	var n atomic.Int32
	w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		if also != nil {
			if reply := also(r); reply != nil {
				return reply
			}
		}
		return sized(r, scripted.Thought("hm"), scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, n.Add(1))))
	})
}

// read answers the last call with each page in turn.
func (w *world) read(chat *groktest.Chat, from, to int) {
	w.Helper()
	for n := from; n < to; n++ {
		w.say(chat, result(lastCall(chat), page(n)))
	}
}

func lastCall(chat *groktest.Chat) groktest.Item { return chat.History[len(chat.History)-1] }

// longTurn leaves a chat with a call to answer, and returns the first page's placeholder.
func (w *world) longTurn(chat *groktest.Chat) (placeholder string) {
	w.Helper()
	w.reading(nil)
	w.say(chat, user("FIRST"))
	w.read(chat, 0, clearedBy)
	w.neverHeard(page(0), "not executed", "MUST call")
	return anyPlaceholder.FindString(w.backend.Last().Text())
}

var anyPlaceholder = regexp.MustCompile(`\[cleared: recall id=(\w+).*?\]`)

func recall(placeholder string) scripted.Step {
	return scripted.Use("recall", fmt.Sprintf(`{"id":%q}`, anyPlaceholder.FindStringSubmatch(placeholder)[1]))
}

// recalled returns what the model gets for a recall, with no call for the client.
func (w *world) recalled(chat *groktest.Chat, placeholder string, tail ...groktest.Item) string {
	w.Helper()
	w.backend.Next(recall(placeholder))
	w.backend.Next(text("done"))
	w.equal("the calls", len(w.say(chat, tail...).Calls()), 0)
	return w.backend.Last().LastResult()
}

func TestWhatIsClearedCanBeRecalledInItsOwnConversationUntilThatIsForgotten(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		placeholder := w.longTurn(chat)
		w.modelCalls(clearedBy + 1)
		for n := clearedBy - 10; n < clearedBy; n++ {
			w.heard("FIRST", page(n))
		}
		w.equal("the recall", w.recalled(chat, placeholder, result(lastCall(chat), "LAST")), page(0))
		w.say(chat, user("WRONG"))
		chat.History = chat.History[:slices.IndexFunc(chat.History, func(it groktest.Item) bool { return it.Role == "assistant" })+1]
		w.restart()
		w.equal("the recall after an edit", w.recalled(chat, placeholder, user("SECOND")), page(0))
		w.equal("the recall in a fork", w.recalled(forkOf(chat), placeholder, user("FORK")), page(0))
		w.equal("another chat's recall", strings.Contains(w.recalled(w.chat(), placeholder, user("OTHER")), "no placeholder"), true)
		w.carriedOver(0)
		ask(w, control.Forget, "")
		w.equal("the files that hold it", w.filesHolding("PAGE-0."), "[]")
	})
}

func TestAPlaceholderNeverReachesTheClientWhoseOwnRecallStillWorks(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	chat.Tools = append(chat.Tools, groktest.Function("recall"))
	placeholder := w.longTurn(chat)
	w.backend.Next(scripted.Use("echo", fmt.Sprintf(`{"write":%q}`, placeholder)))
	w.backend.Next(recall(placeholder))
	w.backend.Next(scripted.Use("recall", `{"id":"mine","note":"recall id=abcdefgh"}`))
	calls := w.say(chat, result(lastCall(chat), "LAST")).Calls()
	w.equal("the calls", []any{len(calls), calls[0].Name}, "[1 recall]")
	w.heard("holds a placeholder", page(0))
}

func TestWordsAndPicturesThatComeWithEveryResultAreHeardOnce(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat, notes := w.chat(), []string{}
		w.reading(nil)
		w.say(chat, user("FIRST"))
		for n := range clearedBy {
			shot := result(lastCall(chat), page(n))
			shot.Output = append(shot.Output, groktest.Part{Type: "input_image", ImageURL: groktest.PictureURL()})
			notes = append(notes, fmt.Sprint("NOTE-", n, strings.Repeat(".", 300)))
			w.say(chat, shot, groktest.Message("developer", notes[n]))
			w.heard(page(n))
		}
		w.heard(notes...)
		w.neverHeard(page(0), "not executed")
	})
}

func TestARejectedClearingIsUndoneAndNotTriedAgain(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		w.reading(func(r *scripted.Request) []scripted.Step {
			if anyPlaceholder.MatchString(r.Text()) {
				return steps(scripted.Reject(400, "no"))
			}
			return nil
		})
		for range 2 {
			chat := w.chat()
			w.say(chat, user("FIRST"))
			w.read(chat, 0, clearedBy)
			w.heard("FIRST", page(0), page(clearedBy-3), page(clearedBy-2), page(clearedBy-1))
			w.neverHeard("not executed")
		}
		w.modelCalls(2*(clearedBy+1) + 1)
		told := slices.DeleteFunc(w.gateway.Status().Notices, func(n control.Notice) bool { return n.Cause != turn.ErrClearingRejected.Cause })
		w.equal("the notices", []any{len(told), told[0].Count, told[0].Resolved}, "[1 1 false]")
	})
}

func TestAFailureJustAfterAClearingLosesNothing(t *testing.T) {
	for name, failure := range map[string]func(*world) []scripted.Step{
		"a rate limit": func(*world) []scripted.Step { return steps(scripted.Reject(429, "slow")) },
		"a kill":       func(w *world) []scripted.Step { return steps(scripted.Do(w.killCLIs), scripted.Hang()) },
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, resumable, func(_ *testing.T, w *world) {
				var failed atomic.Bool
				w.reading(func(r *scripted.Request) []scripted.Step {
					if anyPlaceholder.MatchString(r.Text()) && !failed.Swap(true) {
						return failure(w)
					}
					return nil
				})
				chat := w.chat()
				w.say(chat, user("FIRST"))
				for n := range clearedBy {
					if reply, _ := chat.Say(w.Context(), result(lastCall(chat), page(n))); !reply.OK() {
						w.say(chat)
					}
					w.heard(page(n))
					w.neverHeard("not executed")
				}
				w.equal("it failed", failed.Load(), true)
				w.carriedOver(0)
			})
		})
	}
}

func TestAScriptThatNamesItsLastResponseIsClearedToo(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	w.reading(nil)
	reply := w.say(chat, user("FIRST"))
	for n := range clearedBy {
		chat.History, chat.Extra = nil, jsontext.Value(fmt.Sprintf(`{"previous_response_id":%q}`, reply.ID))
		reply = w.say(chat, result(reply.Calls()[0], page(n)))
		w.heard("Be brief.", "FIRST", page(n))
	}
	w.neverHeard(page(0))
}

func TestNothingIsClearedInLiveModeOrWithAFullContext(t *testing.T) {
	for name, s := range map[string]setup{"live": {}, "full": {sessions: resumable.sessions, savings: `"context": "full"`}} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, s)
			chat := w.chat()
			w.reading(nil)
			w.say(chat, user("FIRST"))
			w.read(chat, 0, clearedBy)
			w.cached()
		})
	}
}

func TestAForkKeepsItsParentsCacheKey(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		w.say(forkOf(chat), user("FORK"))
		w.equal("the fork's key", w.backend.Last().Session, w.backend.Requests()[0].Session)
		w.say(chat, user("SECOND"))
		w.neverHeard("FORK")
	})
}

func TestResultsThatComeAfterTheirProcessHasGoneAreOrdinaryResults(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.reading(nil)
		w.say(chat, user("FIRST"))
		for n, lose := range []func(){w.restart, func() { w.killCLIs(); w.awaitSessions(0) }} {
			lose()
			w.read(chat, n, n+1)
			w.heard("FIRST", page(n))
		}
		if w.backend.Last().LastResult() == page(1) { // or else the kill took the step itself
			w.neverHeard("not executed")
		}
		w.equal("the first result", w.backend.Requests()[1].LastResult(), page(0))
	})
}

func TestAClearingCanStillBeUndoneAfterAnotherFailureAndARestart(t *testing.T) {
	w := onFake(t, resumable)
	var failed atomic.Bool
	w.reading(func(r *scripted.Request) []scripted.Step {
		switch {
		case !anyPlaceholder.MatchString(r.Text()):
			return nil
		case failed.Swap(true):
			return steps(scripted.Reject(400, "no"))
		default:
			return steps(scripted.Reject(503, "later"))
		}
	})
	chat := w.chat()
	w.say(chat, user("FIRST"))
	for n := range clearedBy {
		if reply, _ := chat.Say(w.Context(), result(lastCall(chat), page(n))); !reply.OK() {
			w.restart()
			w.say(chat)
		}
		w.heard(page(0))
	}
	w.equal("it failed", failed.Load(), true)
	w.carriedOver(0)
}

func TestAClearedHistoryIsGivenUpOnlyOnceASecondMessageIsRejected(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	placeholder := w.longTurn(chat)
	w.recalled(chat, placeholder, result(lastCall(chat), "LAST"))
	w.backend.Next(scripted.Reject(400, "no"))
	w.fails(400, "provider_rejected", chat, user("SECOND"))
	w.backend.Next(scripted.Reject(400, "no"))
	w.equal("the size to carry over", w.try(chat, user("THIRD")).Error.CarryOverTokens > 0, true)
}
