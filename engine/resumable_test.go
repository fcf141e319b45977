package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// pauses are the ways in which a conversation can lose its process.
var pauses = map[string]func(*world){
	"running": func(*world) {},
	"parked": func(w *world) {
		w.gateway.ExpireTimers()
		w.awaitSessions(0)
		w.must(w.gateway.Reload())
	},
	"restarted": (*world).restart,
}

// acrossPauses runs a test once for each of them.
func acrossPauses(t *testing.T, test func(w *world, pause func())) {
	t.Parallel()
	for name, pause := range pauses {
		t.Run(name, func(t *testing.T) {
			onBoth(t, resumable, func(_ *testing.T, w *world) { test(w, func() { pause(w) }) })
		})
	}
}

func compaction(c *groktest.Chat) { c.Metadata, c.Tools = `{"request_kind":"compaction"}`, nil }

func forkOf(parent *groktest.Chat) *groktest.Chat {
	return parent.With(func(c *groktest.Chat) {
		c.Thread, c.Metadata = parent.Thread+"+", fmt.Sprintf(`{"forked_from_thread_id":%q}`, parent.Thread)
	})
}

func TestResumingKeepsTheCachedPrefix(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		pause()
		w.backend.Next(echo, echo)
		calls := w.say(chat, user("SECOND")).Calls()
		pause()
		w.say(chat, result(calls[0], "RESULT-A"), result(calls[1], "RESULT-B"))
		w.heard("FIRST", "SECOND", "RESULT-A")
		w.heard("RESULT-B")
		w.modelCalls(3)
		w.cached()
	})
}

func TestAnInterruptedReplyIsCarriedOnFrom(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.interrupt(chat, nil, user("BEFORE-OUTPUT"))
		pause()
		w.interrupt(chat, steps(scripted.Thought("hm"), text("half")), user("IN-TEXT"))
		pause()
		w.backend.Next(echo)
		call := w.say(chat, user("CALL")).Calls()[0]
		w.interrupt(chat, nil, result(call, "IN-FLIGHT"), user("STEER"))
		pause()
		w.say(chat, user("LAST"))
		w.heard("BEFORE-OUTPUT", "IN-TEXT", "CALL", "IN-FLIGHT", "STEER", "LAST")
		w.equal("the seeds", w.backend.Seeds(), 1)
	})
}

func TestSteeringFollowsTheResultsInTheSameModelCall(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat, long := w.chat(), strings.Repeat("長い", 20_000)+"END"
		w.backend.Next(echo)
		w.backend.Next(echo)
		call := w.say(chat, user("go")).Calls()[0]
		call = w.say(chat, result(call, "RESULT-1"), user("ABORTED"), groktest.Message("developer", "NOTE"), user("STEER")).Calls()[0]
		w.say(chat, result(call, "RESULT-2"), user(long))
		w.heard("RESULT-1", "ABORTED", "NOTE", "STEER", "RESULT-2", long)
		w.modelCalls(3)
		w.cached()
	})
}

func TestSteeringSurvivesADenialInTheSameBatch(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(echo, scripted.Use("missing", `{}`))
		w.backend.Next(scripted.Reject(500, "no"))
		tail := []groktest.Item{result(w.say(chat, user("go")).Calls()[0], "RESULT"), user("STEER")}
		w.fails(502, "temporary_failure", chat, tail...)
		w.say(chat, tail...)
		w.heard("RESULT", "STEER")
	})
}

func TestARepeatAfterADroppedStreamNeverRepeatsACall(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.backend.Next(echo)
		w.backend.Next(echo)
		lost := w.try(chat, user("QUESTION")).Calls()[0]
		pause()
		call := w.say(chat, user("QUESTION")).Calls()[0]
		w.equal("the call is a new one", call.CallID != lost.CallID, true)

		w.backend.Next(echo, echo)
		half := w.say(chat, result(call, "RESULT-1")).Calls()[0]
		chat.History = chat.History[:len(chat.History)-1]
		pause()
		w.say(chat, result(half, "RESULT-2"))
		w.heard("QUESTION", "RESULT-1", "RESULT-2")

		w.equal("a repeat that holds the whole reply", w.say(chat).Items, "[]")
		w.modelCalls(4)
	})
}

func TestAnEditIsRewound(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.say(chat, groktest.InFolder("/project"), user("MISTAKE-1"))
		chat.History = chat.History[:2]
		pause()
		w.backend.Next(echo)
		call := w.say(chat, user("FIRST")).Calls()[0]
		w.backend.Next(scripted.Thought("hm"), echo)
		call = w.say(chat, result(call, "EARLY")).Calls()[0]
		keep := len(chat.History) + 1
		w.backend.Next(echo)
		w.say(chat, result(call, "RESULT"), user("MISTAKE-2")) // which shares a prompt with the result
		chat.History = chat.History[:keep]
		pause()
		w.say(chat, user("SECOND"))
		w.heard("/project", "FIRST", "EARLY", "<earlier_call", "RESULT", "SECOND") // one step is quoted, and no more
		w.neverHeard("MISTAKE")
		w.equal("the seeds", w.backend.Seeds(), 1)

		w.carriedOver(0)

		w.say(chat.With(func(c *groktest.Chat) { c.History[2] = user("REWRITTEN") }), user("ONWARD"))
		w.heard("REWRITTEN", "RESULT", "ONWARD")
		w.carriedOver(1)
	})
}

func TestAForkCopiesTheSessionAndGoesItsOwnWay(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		parent := w.chat()
		w.backend.Next(text("ANSWER"))
		w.say(parent, user("FIRST"))
		early := forkOf(parent)
		w.backend.Next(echo)
		call := w.say(parent, user("SECOND")).Calls()[0]
		pause()

		w.say(early, user("EARLY"))
		w.heard("FIRST", "ANSWER", "EARLY")
		w.neverHeard("SECOND", "<earlier_reply>")
		agent := forkOf(parent) // a sub-agent gets no tool steps, and other tools
		agent.Thread, agent.History, agent.Tools = "agent", agent.History[:len(agent.History)-1], append(agent.Tools, groktest.Function("extra"))
		w.say(agent, user("TASK"))
		w.heard("FIRST", "ANSWER", "gateway__extra\n")
		w.heard("SECOND", "TASK")
		w.neverHeard("<earlier_")

		w.say(parent, result(call, "RESULT"))
		w.neverHeard("EARLY", "TASK")
		w.carriedOver(0)
		w.say(parent.With(func(c *groktest.Chat) { c.Thread, c.Metadata = "orphan", `{"forked_from_thread_id":"none"}` }), user("ORPHAN"))
		w.heard("FIRST", "ANSWER", "RESULT", "ORPHAN")
		w.carriedOver(1)
	})
}

func TestForgettingWhatIsParkedSparesSessions(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		parked, running := w.chat(), w.chat()
		w.say(parked, user("PARKED"))
		ask(w, control.EndIdle, "")
		w.say(running, user("RUNNING"))
		w.equal("the number forgotten", ask(w, control.ForgetSaved, ""), 1)
		ask(w, control.EndIdle, "")
		w.say(running, user("AGAIN"))
		w.heard("RUNNING", "AGAIN")
		w.equal("the files that hold the other", w.filesHolding("PARKED"), "[]")
	})
}

func TestAReviewIsPassedOnOnce(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		pause()
		w.say(chat, user("<user_action>review</user_action>"), groktest.Message("assistant", "FINDINGS"), user("SECOND"))
		w.say(chat, user("THIRD"))
		w.heard("FIRST", "FINDINGS", "SECOND", "THIRD")
		w.cached()
	})
}

func TestSetupChangesAreMadeInPlace(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.backend.Next(echo)
		call := w.say(chat, user("FIRST")).Calls()[0]
		chat.Tools = append(chat.Tools, groktest.Function("late"))
		w.say(chat, result(call, "RESULT"))
		pause()
		chat.Effort = "low"
		w.backend.Next(scripted.Use("late", `{}`))
		call = w.say(chat, user("SECOND")).Calls()[0]
		w.heard("FIRST", "RESULT", "Does late.", "SECOND")
		w.equal("the effort", w.backend.Last().Reasoning.Effort, "low")
		w.say(chat, result(call, "x"))
		w.cached()

		pause()
		chat.Model, chat.Effort = "grok/grok-4.7-fast", ""
		w.say(chat, user("THIRD"))
		w.heard("Be brief.", "FIRST", "THIRD")
		w.equal("the model and effort", []string{w.backend.Last().Model, w.backend.Last().Reasoning.Effort}, "[grok-4.7-fast high]")
		chat.History[0] = groktest.Message("developer", "Be thorough.")
		w.say(chat, user("FOURTH"))
		w.heard("Be thorough.", "FIRST", "FOURTH")
		w.neverHeard("Be brief.")
		w.modelCalls(6)
		w.equal("the seeds", w.backend.Seeds(), 1)
	})
}

func TestAMessageAfterEscapeIsAnsweredByTheModelThatItNames(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(echo)
		call := w.say(chat, user("FIRST")).Calls()[0]
		chat.Model = "grok/grok-4.7-fast"
		w.say(chat, result(call, "ABORTED"), user("SECOND"))
		w.heard("FIRST", "ABORTED", "SECOND")
		w.equal("the model", w.backend.Last().Model, "grok-4.7-fast")
	})
}

func TestWordsThatArriveWithTheTwelfthEqualCallAreAnswered(t *testing.T) {
	for name, change := range map[string]func(*groktest.Chat){"a steer": func(*groktest.Chat) {}, "a compaction": compaction} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, resumable, func(_ *testing.T, w *world) {
				chat, tail := w.chat(), user("go")
				for range 12 {
					w.backend.Next(echo)
					tail = result(w.say(chat, tail).Calls()[0], "no change")
				}
				w.equal("the answer", w.say(chat.With(change), tail, user("WORDS")).Text(), "ok")
				w.heard("WORDS")
			})
		})
	}
}

func TestAReviewMayOpenAConversation(t *testing.T) {
	w := onFake(t, resumable)
	w.say(w.chat(), user("<user_action>review</user_action>"), groktest.Message("assistant", "FINDINGS"), user("FIX"))
	w.heard("FINDINGS", "FIX")
}

func TestAChangeOfModelFamilyCostsNoModelCall(t *testing.T) {
	s := resumable
	s.before = func(w *world) {
		w.backend.Change(func(a *scripted.Account) { a.Models = []string{"grok-4.7 one", "grok-5 another"} })
	}
	w := onReal(t, s)
	chat := w.chat()
	w.backend.Next(scripted.Thought("hm"), text("ANSWER"))
	w.say(chat, user("FIRST"))
	chat.Model = "grok/grok-5"
	w.say(chat, user("SECOND"))
	w.heard("Be brief.", "FIRST", "ANSWER", "SECOND")
	w.modelCalls(2)

	// A switch that was abandoned leaves the CLI on one model and our state on the other.
	ask(w, control.EndIdle, "")
	saved, _ := filepath.Glob(filepath.Join(w.home, "gateway/resumable/*.json"))
	state, _ := os.ReadFile(saved[0])
	w.must(os.WriteFile(saved[0], []byte(strings.Replace(string(state), chat.Model, groktest.Model, 1)), 0o600))
	chat.Model = groktest.Model
	w.say(chat, user("THIRD"))
	w.heard("Be brief.", "FIRST", "ANSWER", "SECOND", "THIRD")
	w.modelCalls(3)
	config, _ := os.ReadFile(filepath.Join(w.home, "config.toml"))
	w.equal("a family is left in the settings", strings.Contains(string(config), "model_family"), false)
}

func TestCompactionUsesTheWarmSessionAndThenStartsSmall(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.backend.Next(echo)
		w.backend.Next(echo) // which a summary may not do
		w.backend.Next(text("SUMMARY"))
		call := w.say(chat, user("FIRST")).Calls()[0]
		pause()
		reply := w.say(chat.With(compaction), result(call, "BULK"), user("SUMMARISE"))
		w.equal("the summary", []any{reply.Text(), reply.Calls()}, "[SUMMARY []]")
		w.heard("FIRST", "BULK", "SUMMARISE")
		w.cached()

		pause()
		chat.History = chat.History[:2]
		w.say(chat, user("SUMMARY"))
		w.heard("gateway__echo", "FIRST", "SUMMARY")
		w.neverHeard("BULK")
		w.equal("the seeds, sessions and old transcripts", []any{w.backend.Seeds(), len(w.status().Sessions), w.filesHolding("BULK")}, "[2 1 []]")
	})
}

func TestAnAbandonedCompactionLeavesNoTrace(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		pause()
		w.interrupt(chat.With(compaction), steps(text("half")), user("SUMMARISE"))
		pause()
		w.backend.Next(echo)
		w.equal("the tools are still there", len(w.say(chat, user("SECOND")).Calls()), 1)
		w.neverHeard("SUMMARISE")
	})
}

func TestAFullContextIsCompactedByRewindingAsFarAsItMust(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		w.backend.Next(echo)
		call := w.say(chat, user("SECOND")).Calls()[0]
		w.backend.Next(echo)
		call = w.say(chat, result(call, "SMALL")).Calls()[0]
		w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
			if strings.Contains(r.Text(), "HUGE") {
				return steps(scripted.Overflow())
			}
			return steps(text("SUMMARY"))
		})
		w.fails(400, "context_length_exceeded", chat, result(call, "HUGE"))
		pause()
		tail := []groktest.Item{result(call, "HUGE"), user("SUMMARISE")}
		w.backend.Next(scripted.Overflow())
		w.backend.Next(scripted.Reject(500, "no"))
		w.fails(502, "temporary_failure", chat.With(compaction), tail...)
		w.fails(400, "context_length_exceeded", chat, tail[0], user("carry on without it"))
		for range 2 { // the second time as if the stream had dropped
			w.equal("the summary", w.say(chat.With(compaction), tail...).Text(), "SUMMARY")
			w.heard("FIRST", "SECOND", "SMALL", "did not fit", "SUMMARISE")
			w.neverHeard("<earlier_call")
		}
		chat.History = chat.History[:2]
		w.say(chat, user("SUMMARY"))
	})
}

func TestAConversationOutlivesItsSignInAndItsProcess(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		w.backend.Change(func(a *scripted.Account) { a.Revoked = true })
		chat := w.chat()
		w.backend.Next(echo)
		w.backend.Next(scripted.Reject(401, "no"))
		output := result(w.say(chat, user("FIRST")).Calls()[0], "RESULT")
		w.fails(401, "authentication", chat, output)
		w.must(w.backend.SignIn(w.home))
		w.say(chat, output)

		w.backend.Next(scripted.Do(w.killCLIs), scripted.Hang())
		w.fails(502, "temporary_failure", chat, user("SECOND"))
		w.say(chat, user("SECOND"))
		w.heard("FIRST", "RESULT", "SECOND")
		w.equal("the seeds", w.backend.Seeds(), 1)
	})
}

func TestAResultIsSentAgainOnlyIfTheTranscriptLacksIt(t *testing.T) {
	for name, test := range map[string]struct {
		damage  func(transcript string) string
		carried int
	}{
		"it was lost":   {damage: func(s string) string { return strings.Split(s, `{"type":"tool_result"`)[0] }},
		"it is unclear": {damage: func(string) string { return "{}\n" }, carried: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, resumable)
			chat := w.chat()
			w.backend.Next(echo)
			w.interrupt(chat, nil, result(w.say(chat, user("go")).Calls()[0], "RESULT"), user("STEER"))
			w.awaitSessions(0)
			files, _ := filepath.Glob(filepath.Join(w.home, "sessions/*/*/chat_history.jsonl"))
			transcript, _ := os.ReadFile(files[0])
			w.must(os.WriteFile(files[0], []byte(test.damage(string(transcript))), 0o600))
			w.say(chat)
			w.carriedOver(test.carried)
			w.heard("RESULT", "STEER")
		})
	}
}

func TestStepsThatAKilledCLINeverWroteDownAreToldAgain(t *testing.T) {
	for lost := range 7 {
		t.Run(fmt.Sprint(lost, " lines"), func(t *testing.T) {
			onBoth(t, resumable, func(_ *testing.T, w *world) {
				chat, tail := w.chat(), []groktest.Item{user("FIRST")}
				w.say(chat, user("EARLIER"))
				for n := range 3 {
					w.backend.Next(scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, n)))
					tail = []groktest.Item{result(w.say(chat, tail...).Calls()[0], fmt.Sprint("RESULT-", n)), user(fmt.Sprint("STEER-", n))}
				}
				pauses["parked"](w)
				files, _ := filepath.Glob(filepath.Join(w.home, "sessions/*/*/chat_history.jsonl"))
				transcript, _ := os.ReadFile(files[0])
				lines := slices.Collect(bytes.Lines(transcript))
				w.must(os.WriteFile(files[0], slices.Concat(lines[:len(lines)-2-lost]...), 0o600))
				w.say(chat, tail...)
				w.heard("EARLIER", "FIRST", "RESULT-0", "STEER-0", "RESULT-1", "STEER-1", "RESULT-2", "STEER-2")
			})
		})
	}
}

func TestAForkMayStartWithACompaction(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		parent := w.chat()
		w.say(parent, user("FIRST"))
		fork := forkOf(parent)
		w.say(fork.With(func(c *groktest.Chat) { c.Metadata, c.Tools = `{"request_kind":"compaction",`+c.Metadata[1:], nil }), user("SUMMARISE"))
		w.heard("FIRST", "SUMMARISE")
		fork.History = fork.History[:2]
		w.say(fork, user("SUMMARY"))
		w.heard("gateway__echo", "FIRST", "SUMMARY")
	})
}

func TestANewcomerParksTheLongestIdleAndNeverAWorkingSession(t *testing.T) {
	w := onFake(t, setup{sessions: `"mode": "resumable", "max": 2`})
	oldest, newer, newcomer := w.chat(), w.chat(), w.chat()
	w.say(oldest, groktest.InFolder("/a/oldest"), user("OLDEST"))
	w.say(newer, user("hi"))
	w.backend.Next(echo)
	w.say(newcomer, user("hi"))
	w.equal("the parked project", w.status().Saved[0].Project, "oldest")

	w.backend.Next(echo)
	call := w.say(newer, user("work")).Calls()[0]
	answered := w.begin(oldest, user("BACK"))
	waiting := w.await("a request in the queue", func(p control.Provider) bool { return len(p.Sessions) == 3 })
	w.equal("its state, and the slots in use", []any{waiting.Sessions[2].State, waiting.Capacity.Live}, "[waiting_for_slot 2]")
	w.say(newer, result(call, "x"))
	w.equal("it was answered", (<-answered).OK(), true)
	w.heard("OLDEST", "BACK")
}

func TestAConversationKeepsTheModeThatItStartedIn(t *testing.T) {
	w := onFake(t, setup{})
	strict, lenient := w.chat(), w.chat()
	w.say(strict, user("hi"))
	sessions := w.status().Settings
	for _, sessions.Mode = range []control.Mode{control.Resumable, control.OneShot} {
		ask(w, control.SetSessions, control.SessionSettings{Sessions: sessions})
		w.say(strict, user("more"))
		w.say(lenient, user("more"))
	}
	w.restart()
	w.refused("shutdown", strict, user("more"))
	w.say(lenient, user("more"))
}

func TestClearingRecordsKeepsATranscriptAndForgettingDoesNot(t *testing.T) {
	onBoth(t, neverUnasked, func(_ *testing.T, w *world) {
		kept, stale, forgotten := w.chat(), w.chat(), w.chat()
		w.say(stale, user("STALE"))
		saved, _ := filepath.Glob(filepath.Join(w.home, "gateway/resumable/*.json"))
		w.say(kept, user("KEPT"))
		w.say(forgotten, user("FORGOTTEN"))
		w.equal("the number forgotten", ask(w, control.Forget, w.status().Sessions[2].ID), 1)
		w.equal("the files that hold it", w.filesHolding("FORGOTTEN"), "[]")
		w.refused("parked", forgotten, user("more"))

		w.gateway.Close()
		all, _ := filepath.Glob(filepath.Join(w.home, "gateway/resumable/*.json"))
		for _, path := range all { // too old to believe
			w.must(os.Chtimes(path, time.Time{}, time.Now().AddDate(-1, 0, 0)))
		}
		w.must(os.Chtimes(saved[0], time.Time{}, time.Now().Add(-7*24*time.Hour-time.Minute)))
		w.start()
		w.await("the stale one swept", func(p control.Provider) bool { return len(p.Saved) == 1 && len(w.filesHolding("STALE")) == 0 })
		ask(w, control.ClearRecords, "")
		w.refused("session_missing", stale, user("more"))
		w.say(kept, user("MORE"))
		w.heard("KEPT", "MORE")
	})
}
