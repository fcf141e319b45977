package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

func TestARefusalNeverTouchesItsSession(t *testing.T) {
	w := onFake(t, setup{})
	w.backend.Next(echo, echo)
	chat := w.chat()
	calls := w.say(chat, user("go")).Calls()
	a, b := result(calls[0], "A"), result(calls[1], "B")
	closes := w.status().Sessions[0].ClosesAt

	w.refused("unexpected_tail", chat)
	w.refused("unexpected_tail", chat, a)
	w.refused("unexpected_tail", chat, a, a, b)
	w.refused("unexpected_tail", chat, a, b, result(groktest.Item{Type: "function_call", CallID: "other"}, "C"))
	steer := w.refused("unexpected_tail", chat, a, b, user("stop"))
	w.equal("the refusal offers resumable mode", strings.Contains(steer.Message, "--resumable"), true)
	for reason, changes := range map[string][]func(*groktest.Chat){
		"fingerprint_changed": {
			func(c *groktest.Chat) { c.Tools = nil },
			func(c *groktest.Chat) { c.Effort = "low" },
			func(c *groktest.Chat) { c.Model = "grok/grok-4.7-fast" },
			func(c *groktest.Chat) { c.History[0] = groktest.Message("developer", "Be long.") },
		},
		"forced_choice":   {func(c *groktest.Chat) { c.Extra = []byte(`{"tool_choice":"required"}`) }},
		"prefix_diverged": {func(c *groktest.Chat) { c.History[1] = user("edited") }},
		"session_missing": {
			func(c *groktest.Chat) { c.Thread = "another" },
			func(c *groktest.Chat) { c.Thread = "" },
			func(c *groktest.Chat) { c.Metadata = `{"request_kind":"compaction"}` },
		},
	} {
		for _, change := range changes {
			w.refused(reason, chat.With(change), a, b)
		}
	}
	w.fails(400, "unknown_model", chat.With(func(c *groktest.Chat) { c.Model, c.Metadata = "gpt-6-luna", `{"request_kind":"memory"}` }), a, b)

	w.equal("the timer has not moved", w.status().Sessions[0].ClosesAt.Sub(*closes).Abs().Seconds() < 0.01, true)
	w.say(chat, b, a)
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 1)
}

func TestOfManyEqualRequestsAtOnceOneStartsACLI(t *testing.T) {
	w := onFake(t, setup{})
	release := make(chan struct{})
	w.backend.Next(scripted.Wait(release), text("ok"))
	chat, reasons := w.chat(), make(chan string)
	for range 8 {
		go func() {
			reply, _ := chat.Try(context.Background(), user("go"))
			reasons <- reply.Error.Reason + reply.Text()
		}()
	}
	for range 7 {
		w.equal("the reason", <-reasons, "concurrent")
	}
	close(release)
	w.equal("the answer", <-reasons, "ok")
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 1)
}

func TestTheCapHoldsUnderARushAndEvictsNobody(t *testing.T) {
	w := onFake(t, setup{sessions: `"max": 2`})
	var (
		rush     sync.WaitGroup
		admitted = make(chan *groktest.Chat, 6)
	)
	for range 6 {
		chat := w.chat()
		rush.Go(func() {
			if reply, _ := chat.Say(context.Background(), user("hi")); reply.OK() {
				admitted <- chat
			}
		})
	}
	rush.Wait()
	w.equal("the conversations admitted", len(admitted), 2)
	late := w.chat()
	w.equal("the remedy", strings.Contains(w.refused("capacity", late, user("hi")).Message, "sessions end --idle"), true)
	notices := w.gateway.Status().Notices
	w.equal("five refusals make one notification", []any{len(notices), notices[0].Count, notices[0].Notify}, "[1 5 true]")

	idle, working := <-admitted, <-admitted
	w.backend.Next(echo)
	call := w.say(working, user("work")).Calls()[0]
	w.equal("the idle sessions ended", ask(w, control.EndIdle, ""), 1)
	w.say(late, user("hi"))
	w.refused("parked", idle, user("back")) // and not capacity

	for _, s := range w.status().Sessions {
		if s.State == turn.WaitingForTool {
			ask(w, control.EndSession, s.ID)
		}
	}
	w.refused("interrupted", working, result(call, "x"))
}

func TestAnEndedConversationIsFinal(t *testing.T) {
	for reason, end := range map[string]func(*world, *groktest.Chat){
		"interrupted":  func(w *world, c *groktest.Chat) { w.interrupt(c, steps(text("half")), user("more")) },
		"session_dead": func(w *world, _ *groktest.Chat) { w.killCLIs() },
		"shutdown":     func(w *world, _ *groktest.Chat) { w.restart() },
		"parked":       func(w *world, _ *groktest.Chat) { ask(w, control.EndIdle, "") },
	} {
		t.Run(reason, func(t *testing.T) {
			onBoth(t, setup{}, func(_ *testing.T, w *world) {
				chat := w.chat()
				first := chat.With(func(*groktest.Chat) {})
				w.say(chat, user("CANARY"))
				end(w, chat)
				w.awaitSessions(0)
				w.equal("the files that hold the conversation", w.filesHolding("CANARY"), "[]")
				w.equal("the CLIs left", groktest.Processes(w.home), "[]")

				w.refused(reason, chat, user("more"))
				w.refused(reason, first, user("CANARY"))
				w.refused(reason, first.With(func(c *groktest.Chat) { c.Effort = "low" }), user("CANARY"))
				for _, mode := range []string{"oneshot", "resumable"} {
					w.sessions = `"mode": "` + mode + `"`
					w.writeSettings()
					w.restart()
					w.refused(reason, first, user("CANARY"))
				}

				w.equal("the records cleared", ask(w, control.ClearRecords, "").Records, 1)
				w.say(first, user("CANARY"))
			})
		})
	}
}

func TestABadStoreStopsNewConversationsOnly(t *testing.T) {
	w := onFake(t, setup{})
	running := w.chat()
	w.say(running, user("hi"))
	store := filepath.Join(w.home, ended.FileName)
	w.must(os.WriteFile(store, []byte("{broken"), 0o600))

	w.refused("ended_store_unavailable", w.chat(), user("hi"))
	w.refused("session_missing", running.With(func(c *groktest.Chat) { c.Thread = "another" }), user("hi"))
	w.say(running, user("a continuing request does not read the file"))
	w.equal("the count", w.status().EndedRecords, "<nil>")
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 1)

	_, err := control.EndIdle.Call(w.Context(), w.hub, "")
	w.equal("ending says that its record must wait", strings.Contains(fmt.Sprint(err), "written later"), true)
	aside, _ := os.ReadFile(ask(w, control.ClearRecords, "").MovedAside[0])
	w.equal("the file moved aside", string(aside), "{broken")
	w.say(w.chat(), user("hi"))
	w.refused("parked", running, user("back"))
}

func TestReasoningMayComeBackInAnyForm(t *testing.T) {
	assistant := func(text string) groktest.Item { return groktest.Message("assistant", text) }
	for name, echoed := range map[string][]groktest.Item{
		"as text":      {assistant("think"), assistant("answer")},
		"run together": {assistant("thinkanswer")},
		"not at all":   {assistant("answer")},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, setup{})
			w.backend.Next(scripted.Thought("think"), text("answer"))
			chat := w.chat()
			w.say(chat, user("go"))
			chat.History = append(chat.History[:2], echoed...)
			w.say(chat, user("second"))
			w.say(chat, user("third"))
			w.cached()
		})
	}
}
