package engine_test

import (
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func tokens(n int) string { return strings.Repeat("word", n) }

// grown returns a chat whose context has come to a size, with a call to answer.
func (w *world) grown(size int64) *groktest.Chat {
	chat := w.chat()
	w.say(chat, user("FIRST"))
	w.backend.Next(echo, scripted.Bill(scripted.Usage{Input: size}))
	w.say(chat, user("SECOND"))
	return chat
}

func TestAClientIsAskedToCompactOnceAtEachCeiling(t *testing.T) {
	for name, c := range map[string]struct {
		setup
		size  int64
		asked bool
	}{
		"under the price's step": {resumable, 170_000, false},
		"near it":                {resumable, 179_000, true},
		"with a full context":    {setup{sessions: resumable.sessions, savings: `"context": "full"`}, 179_000, true},
		"lean":                   {setup{sessions: resumable.sessions, savings: `"context": "lean"`}, 69_000, true},
		"in live mode":           {setup{}, 210_000, false},
		"with a window named": {
			setup{sessions: resumable.sessions, provider: `"modelMetadata": {"grok/grok-4.7": {"contextWindow": 400000}},`}, 210_000, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, c.setup)
			chat := w.grown(c.size)
			step := result(lastCall(chat), tokens(2000))
			if c.asked {
				w.fails(400, "context_length_exceeded", chat, step)
				w.modelCalls(2)
				w.restart()
			}
			w.say(chat, step)
		})
	}
}

func TestWhatNoCompactionCanShrinkGoesAsItWasSent(t *testing.T) {
	w := onFake(t, resumable)
	w.reading(nil)
	chat := w.chat()
	w.say(chat, user(tokens(190_000)))
	w.say(chat, result(lastCall(chat), "ONE"))
	chat = w.grown(150_000)
	w.say(chat, result(lastCall(chat), "ONE"), user(tokens(60_000)))
	w.heard(tokens(60_000))
}

func TestTheSummaryIsWrittenBelowTheDoubledPrice(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.grown(178_000)
	w.say(chat.With(compaction), result(lastCall(chat), "START"+tokens(40_000)+"END"), user("Summarise."))
	w.heard("START", "did not fit", "END", "Summarise.")
	w.equal("the result fits", len(w.backend.Last().LastResult()) < 4*13_000, true)
}

func TestAMessageThatMeetsTheCeilingStillLiftsABrake(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.grown(181_000)
	ask(w, control.EndSession, w.status().Sessions[0].ID)
	chat.Originator, chat.Metadata = "codex_exec", `{"turn_id":"2"}`
	w.equal("the usage", w.say(chat, result(lastCall(chat), "aborted"), user("GO ON")).Usage.Total, 256_000)
	w.say(chat.With(func(c *groktest.Chat) { c.Metadata = `{"turn_id":"2","request_kind":"compaction"}` }), user("Summarise."))
	chat.History = append(chat.History[:1], user("GO ON"))
	w.say(chat, user("Another language model started to solve this problem"))
	w.heard("GO ON", "Another language model")
}

func TestAHistoryThatOutgrowsTheContextIsCompactedBeforeTheLimitOnABody(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.grown(100)
	step := result(lastCall(chat), "ONE")
	step.Note = strings.Repeat("x", 24<<20)
	w.fails(400, "context_length_exceeded", chat, step)
	w.say(chat, step)
}

func TestAForkKeepsToTheCeilingToo(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	w.say(chat, user("FIRST"))
	w.backend.Next(text("ok"), scripted.Bill(scripted.Usage{Input: 179_000}))
	w.say(chat, user("SECOND"))
	fork := forkOf(chat)
	w.fails(400, "context_length_exceeded", fork, user(tokens(2000)))
	w.say(fork, user(tokens(2000)))
}

func TestAStepThatASummaryLeavesOutIsNotSaidToHaveFailed(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.grown(100)
		w.say(chat.With(func(c *groktest.Chat) { compaction(c); c.History = c.History[:len(c.History)-1] }), user("Summarise."))
		w.heard("FIRST", "SECOND", "Summarise.")
		w.neverHeard("not executed")
	})
}
