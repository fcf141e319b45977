package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/session"
)

func TestAResultAfterEachCallIsNoEdit(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		chat := w.chat()
		w.backend.Next(echo, scripted.Use("echo", `{"n":2}`))
		calls := w.say(chat, user("FIRST")).Calls()
		chat.History = append(chat.History[:2], calls[0], result(calls[0], "ONE"), calls[1], result(calls[1], "TWO"))
		pause()
		for _, each := range []*groktest.Chat{forkOf(chat), chat} {
			w.say(each, user("SECOND"))
			w.say(each, user("THIRD"))
			w.heard("FIRST", "ONE", "SECOND", "THIRD")
			w.heard("FIRST", "TWO", "SECOND")
		}
		w.carriedOver(0)
	})
}

func TestAReplyThatHitTheOutputLimitIsToldBack(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(text("HALF"), scripted.Truncate())
		_, err := chat.Say(w.Context(), user("FIRST"))
		w.must(err)
		w.say(chat, user("SECOND"))
		w.heard("FIRST", "HALF", "SECOND")
	})
}

func TestAFullContextMakesCodexCompactButOnlyOnceInARow(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	chat.Originator, chat.Metadata = "codex_exec", `{"turn_id":"1"}`
	w.say(chat, user("FIRST"))
	w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(scripted.Overflow()) })
	full := w.say(chat, user("SECOND"))
	w.equal("its items and usage", []any{len(full.Items), full.Usage.Total}, "[0 256000]")
	w.fails(400, "context_length_exceeded", chat)
}

func TestAnImageThatXAIRejectsGivesWayToANote(t *testing.T) {
	picture := []groktest.Part{{Type: "input_image", ImageURL: groktest.PictureURL()}}
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat, look := w.chat(), user("LOOK")
		look.Content = append(look.Content, picture...)
		w.backend.Next(scripted.Reject(400, "bad image"))
		w.backend.Next(echo)
		seen := result(w.say(chat, look).Calls()[0], "SEEN")
		w.heard("LOOK", "xAI rejected it")

		seen.Output = append(seen.Output, picture...)
		w.backend.Next(scripted.Reject(400, "bad image"))
		w.say(chat, seen)
		w.say(chat, user("NEXT"))
		w.heard("LOOK", "SEEN", "NEXT")
		w.equal("the notes", strings.Count(w.backend.Last().Text(), "xAI rejected it"), 2)
		w.modelCalls(5)
		w.carriedOver(0)
	})
}

func TestAParentThatWaitsGivesItsSlotToItsSubAgent(t *testing.T) {
	w := onFake(t, setup{sessions: `"mode": "resumable", "max": 1`})
	parent, agent := w.chat(), w.chat()
	w.backend.Next(echo)
	wait := w.say(parent, user("DELEGATE")).Calls()[0]
	agent.Metadata = fmt.Sprintf(`{"thread_source":"subagent","parent_thread_id":%q}`, parent.Thread)
	w.say(agent, user("TASK"))
	p := w.status()
	w.equal("the sub-agent's row", p.Sessions[0].Name, control.Name{ID: p.Sessions[0].ID, Client: "API", Title: "TASK", Kind: "sub-agent", Parent: p.Saved[0].ID})
	w.say(parent, result(wait, "FINISHED"))
	w.heard("DELEGATE", "FINISHED")
}

func TestTheWaitForASlotHasALimitAndLeavesNoTrace(t *testing.T) {
	w := onFake(t, setup{sessions: `"mode": "resumable", "max": 1`})
	w.backend.Next(echo)
	w.say(w.chat(), user("busy"))
	w.gateway.Retime(func(s *session.Settings) { s.Queue = 0 })
	w.refused("capacity", w.chat(), user("hi"))
	p := w.status()
	w.equal("the sessions and records", []int{len(p.Sessions), len(p.Saved), *p.EndedRecords}, "[1 0 0]")
}

func TestAnIdleConversationSleepsAndKeepsItsNameAndFigures(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.say(chat, groktest.InFolder("/work/shop"), user("Fix  the\ncart"))
		w.gateway.Retime(func(s *session.Settings) { s.Sleep = 0 })
		p := w.await("it asleep", func(p control.Provider) bool { return p.Capacity.Live == 0 })
		w.equal("its state, and the CLIs", []any{p.Sessions[0].State, groktest.Processes(w.home)}, "[idle []]")
		w.say(chat, user("SECOND"))
		w.restart()
		saved := w.status().Saved[0]
		w.equal("what is saved", []any{saved.Project, saved.Title, saved.Spent.ModelCalls, *w.status().EndedRecords}, "[shop Fix the cart 2 0]")
		w.say(chat, user("THIRD"))
		w.equal("the calls so far", w.status().Sessions[0].Spent.ModelCalls, 3)
		w.cached()
		for _, file := range w.filesHolding("Fix the cart") {
			w.equal(file+" is among the transcripts", strings.Contains(file, "/sessions/"), true)
		}
	})
}

func TestAWrongCallToARareToolIsAnsweredWithItsWholeText(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		chat.Tools = append(chat.Tools, []byte(`{"type":"function","name":"spawn_agent","description":"Starts one. THE DETAILS. Never do so unless the user asks.",`+
			`"parameters":{"type":"object","properties":{"task":{"type":"string"}},"required":["task"]}}`))
		w.backend.Next(scripted.Use("spawn_agent", `{"job":"x"}`))
		w.backend.Next(scripted.Use("spawn_agent", `{"task":"x"}`))
		w.equal("the call that the caller got", w.say(chat, user("go")).Calls()[0].Arguments, `{"task":"x"}`)
		w.heard("gateway__spawn_agent(task) Starts one. Never do so unless the user asks.", "task is missing", "THE DETAILS")
	})
}

func TestAnImageThatAnotherModelRejectsGivesWayToo(t *testing.T) {
	w := onFake(t, resumable)
	chat, look := w.chat(), user("LOOK")
	look.Content = append(look.Content, groktest.Part{Type: "input_image", ImageURL: groktest.PictureURL()})
	w.say(chat, look)
	w.backend.Next(scripted.Reject(400, "something else"))
	w.fails(400, "provider_rejected", chat, user("SECOND"))

	chat.Model = "grok/grok-4.7-fast"
	w.backend.Next(scripted.Reject(400, "no vision"))
	w.say(chat, user("SECOND"))
	w.heard("LOOK", "xAI rejected it", "SECOND")
}

func TestAnOutputThatXAIRefusesCostsOneMessage(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(echo)
		w.backend.Next(scripted.Reject(403, "content"))
		output := result(w.say(chat, user("FIRST")).Calls()[0], "POISON")
		w.fails(400, "provider_rejected", chat, output)
		w.say(chat, output, user("SECOND"))
		w.heard("FIRST", "xAI refused", "SECOND")
		w.neverHeard("POISON")
	})
}

func TestTextFromAModelCallThatFailedIsToldBack(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(text("SAID"), scripted.Thought("hm"), scripted.Drop())
		_, err := chat.Say(w.Context(), user("FIRST"))
		w.must(err)
		w.say(chat, user("SECOND"))
		w.restart()
		w.say(chat, user("THIRD"))
		w.heard("FIRST", "SAID", "SECOND", "THIRD")
		w.carriedOver(0)
	})
}

func TestAChatThatIsCompactedAsItComesOverUsesOurModel(t *testing.T) {
	w := onFake(t, resumable)
	chat := elsewhere(w.chat(), 2).With(func(c *groktest.Chat) { c.Model = "gpt-6" })
	w.fails(400, "unknown_model", chat, user("hi"))
	w.say(chat.With(compaction), user("SUMMARISE"))
	w.heard("(said 1)", "SUMMARISE")
}
