package engine_test

import (
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

var oneShot = setup{sessions: `"mode": "oneshot"`}

func TestOneShotHandsOverABatchAndStopsTheCLI(t *testing.T) {
	onBoth(t, oneShot, func(_ *testing.T, w *world) {
		w.backend.Next(scripted.Thought("hm"), text("calling"), scripted.Use("echo", `{"n":1.0}`), scripted.Use("echo", `{"n":"é"}`))
		chat := w.chat()
		first := chat.With(func(*groktest.Chat) {})
		calls := w.say(chat, user("CANARY")).Calls()
		w.equal("the arguments", []string{calls[0].Arguments, calls[1].Arguments}, `[{"n":1} {"n":"é"}]`)
		w.equal("what is left", []any{groktest.Processes(w.home), w.filesHolding("CANARY")}, "[[] []]")

		w.refused("session_missing", chat, result(calls[0], "a"), result(calls[1], "b"))
		w.refused("session_dead", first, user("CANARY"))
		w.sessions = `"mode": "live"`
		w.writeSettings()
		ask(w, control.Reload, control.None{})
		w.refused("session_dead", first, user("CANARY"))
		w.modelCalls(1)

		w.restart() // which empties the admission record, and still takes no history
		w.refused("session_missing", chat, result(calls[0], "a"), result(calls[1], "b"))
		w.say(first, user("CANARY"))
	})
}

func TestOneShotBooksGroksOwnFigures(t *testing.T) {
	w := onReal(t, oneShot)
	w.backend.Next(scripted.Call("search_tool", `{"query":"echo"}`), scripted.Bill(scripted.Usage{Input: 100, Output: 10, CostTicks: 1e8}))
	w.backend.Next(text("ok"), scripted.Bill(scripted.Usage{Input: 300, Cached: 100, Output: 20, CostTicks: 2e8}))
	w.backend.Next(echo, scripted.Bill(scripted.Usage{Input: 1000, Cached: 400, Output: 5, CostTicks: 1e8}))
	w.equal("the usage of an answer", w.say(w.chat(), user("hi")).Usage, "{300 320}")
	w.equal("the usage of a call", w.say(w.chat(), user("hi")).Usage, "{1000 1005}")
	total := ask(w, control.GetUsage, control.UsageQuery{}).Total
	w.equal("the ledger", []any{total.FreshInputTokens, total.CachedInputTokens, total.OutputTokens, total.ModelCalls, total.Searches, total.Cost()},
		"[900 500 35 3 1 $0.03 or more]")
}

func TestOneShotReleasesAnAttemptThatSpentNothing(t *testing.T) {
	onBoth(t, oneShot, func(_ *testing.T, w *world) {
		chat := w.chat()
		for upstream, want := range map[int]struct {
			status int
			code   string
		}{500: {502, "temporary_failure"}, 429: {429, "rate_limit"}, 402: {429, "usage_limit_reached"}} {
			w.backend.Next(scripted.Reject(upstream, "PROVIDER"))
			w.fails(want.status, want.code, chat, user("hi"))
		}
		streaming := make(chan struct{})
		chat.OnDelta = func(string) { close(streaming) }
		w.backend.Next(text("half"), scripted.Wait(streaming), scripted.Drop())
		w.equal("the end", w.try(chat, user("hi")).End, "response.failed")
		w.refused("session_dead", chat, user("hi"))
	})
}

func TestOneShotStopsAtAToolThatWasNotOffered(t *testing.T) {
	onBoth(t, oneShot, func(_ *testing.T, w *world) {
		w.backend.Next(scripted.Call("use_tool", `{"tool_name":"other__x","tool_input":{}}`))
		w.fails(502, "invalid_tool_call", w.chat(), user("hi"))
		w.equal("the CLIs left", groktest.Processes(w.home), "[]")
	})
}

func TestOneShotKeepsASchemasProseOutOfItsArguments(t *testing.T) {
	w := onReal(t, oneShot)
	chat := w.chat()
	chat.Extra = []byte(`{"text":{"format":{"type":"json_schema","schema":{"type":"object","description":"PROSE"}}}}`)
	w.backend.Next(text(`{"a":1}`))
	w.equal("the answer", w.say(chat, user("hi")).Text(), `{"a":1}`)
	w.equal("the schema", string(w.backend.Last().Output.Format.Schema), `{"type":"object"}`)
	w.heard("PROSE")
}

func TestSideRequestsHoldNoSlotAndLeaveTheirThreadAlone(t *testing.T) {
	w := onFake(t, setup{sessions: `"max": 1`})
	chat := w.chat()
	w.say(chat, user("hi"))
	for _, metadata := range []string{`{"request_kind":"memory"}`, `{"request_kind":"prewarm"}`, `{"thread_source":"system"}`} {
		side := w.chat()
		side.Thread, side.Metadata = chat.Thread, metadata
		w.say(side, user("aside"))
		w.equal("the sessions", len(w.status().Sessions), 1)
	}
	w.say(chat, user("still here"))
	w.neverHeard("aside")
}

func TestOneShotLimitsInstructionsBeforeACLIStarts(t *testing.T) {
	w := onFake(t, oneShot)
	chat := w.chat()
	chat.History[0] = groktest.Message("developer", strings.Repeat("x", 256<<10+1))
	w.fails(400, "request_too_large", chat, user("hi"))
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 0)
	chat.History[0] = groktest.Message("developer", strings.Repeat("x", 256<<10))
	w.say(chat, user("hi"))
}

func TestOneShotSamplesAsAskedForThatRequestAlone(t *testing.T) {
	w := onReal(t, oneShot)
	w.say(w.chat().With(func(c *groktest.Chat) { c.Extra = []byte(`{"max_output_tokens":77,"temperature":0,"top_p":0.5}`) }), user("hi"))
	w.say(w.chat(), user("hi"))
	asked, plain := w.backend.Requests()[0], w.backend.Requests()[1]
	w.equal("what was asked for", []any{asked.MaxOutput, *asked.Temperature, *asked.TopP}, "[77 0 0.5]")
	w.equal("the next request", []any{plain.MaxOutput, plain.Temperature, plain.TopP}, "[0 <nil> <nil>]")
}

func TestOneShotSaysWhyAReplyWasCutAndCountsIt(t *testing.T) {
	w := onReal(t, oneShot)
	w.backend.Next(text("Once"), scripted.Truncate())
	w.backend.Next(text("Well"), scripted.Filter())
	w.equal("the end of a long reply", w.try(w.chat(), user("hi")).End, "response.incomplete")
	w.equal("the error of a filtered one", w.try(w.chat(), user("hi")).Error.Code, "provider_rejected")
	w.equal("the calls in the ledger", ask(w, control.GetUsage, control.UsageQuery{}).Total.ModelCalls, 2)
}
