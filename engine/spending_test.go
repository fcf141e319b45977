package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

func TestTheCLIMayNotCompactAfterAnOverflow(t *testing.T) {
	w := onReal(t, resumable)
	chat := w.chat()
	w.backend.Next(echo, scripted.Bill(scripted.Usage{Input: 300_000, CostTicks: 1e8}))
	w.backend.Next(scripted.Overfull())
	w.backend.Next(scripted.Hang()) // its summary
	w.fails(400, "context_length_exceeded", chat, result(w.say(chat, user("FIRST")).Calls()[0], "RESULT"))
	total := ask(w, control.GetUsage, control.UsageQuery{}).Total
	w.equal("the calls and their cost", []any{total.ModelCalls, total.Cost()}, "[2 $0.01 or more]")
}

func TestEveryRunOfModelCallsThatHandsOverNothingIsBounded(t *testing.T) {
	t.Parallel()
	for name, slip := range map[string]func(n int) scripted.Step{
		"searches":         func(n int) scripted.Step { return scripted.Call("search_tool", fmt.Sprintf(`{"query":"%d"}`, n)) },
		"broken arguments": func(n int) scripted.Step { return scripted.Call("use_tool", fmt.Sprintf(`{%d`, n)) },
		"a bare name":      func(n int) scripted.Step { return scripted.Call("echo", fmt.Sprintf(`{"n":%d}`, n)) },
		"a missing tool":   func(n int) scripted.Step { return scripted.Use("missing", fmt.Sprintf(`{"n":%d}`, n)) },
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, resumable, func(_ *testing.T, w *world) {
				chat := w.chat()
				for _, message := range []string{"FIRST", "SECOND"} { // each has its own count
					var calls atomic.Int32
					w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
						// The CLI may begin a call before a cancel arrives, even for the message before.
						if !strings.Contains(r.Text(), message) || calls.Add(1) > turn.MaxUnseenCalls {
							return steps(scripted.Hang())
						}
						return steps(slip(len(r.Input)))
					})
					chat.History = append(chat.History, user(message))
					w.fails(400, "no_progress", chat)
					w.equal("the model had all its tries", calls.Load() >= turn.MaxUnseenCalls, true)
				}
				w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(text("fine")) })
				w.say(chat, user("NEXT"))
				w.equal("the seeds", w.backend.Seeds(), 1)
			})
		})
	}
}

func TestOneShotBoundsItsSearches(t *testing.T) {
	w := onReal(t, oneShot)
	w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		return steps(scripted.Call("search_tool", fmt.Sprintf(`{"query":"%d"}`, len(r.Input))))
	})
	w.fails(400, "no_progress", w.chat(), user("go"))
}

func TestADroppedPrefixIsAnsweredWithTheRightNameOrRepaired(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		bare := scripted.Call("use_tool", `{"tool_name":"echo","tool_input":{}}`)
		w.backend.Next(bare)
		w.say(w.chat(), user("go"))
		w.equal("the note names the tool", strings.Contains(w.backend.Last().Last(), "gateway__echo"), true)
		w.backend.Next(bare)
		w.equal("a one-shot's call", w.say(w.chat().With(func(c *groktest.Chat) { c.Thread = "" }), user("go")).Calls()[0].Name, "echo")
	})
}

func TestPaidCreditIsSpentOnlyOnceTheUserAllowsIt(t *testing.T) {
	for name, billing := range map[string]string{
		"prepaid":   `"prepaidBalance": {"val": -1700},`,
		"on demand": `"onDemandCap": {"val": 2000}, "onDemandUsed": {"val": 300},`,
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, setup{})
			chat := w.chat()
			w.backend.Next(echo)
			output := result(w.say(chat, user("FIRST")).Calls()[0], "RESULT")
			w.backend.Change(func(a *scripted.Account) { // a monthly plan, which gives no percentage
				a.Monthly, a.UsedPercent, a.Billing = true, nil, billing+`"monthlyLimit": {"val": 500}, "used": {"val": 500},`
			})
			ask(w, control.Refresh, "")
			w.equal("the meter", []float64{*w.status().Allowance.UsedPercent, w.status().Allowance.CreditUSD}, "[100 17]")
			w.fails(400, "paid_credit_not_allowed", chat, output)
			w.fails(400, "paid_credit_not_allowed", w.chat().With(func(c *groktest.Chat) { c.Thread = "" }), user("once"))
			w.modelCalls(1)
			ask(w, control.SetLimits, control.Limits{PaidCredit: true})
			w.say(chat, output, user("NEXT")) // even in live mode
			w.heard("FIRST", "RESULT", "NEXT")
		})
	}
}

func TestASpentAllowanceWithNoCreditIsLeftToXAI(t *testing.T) {
	w := onFake(t, setup{before: func(w *world) { w.backend.Change(func(a *scripted.Account) { a.UsedPercent = new(100.0) }) }})
	w.say(w.chat(), user("hi"))
}

func TestOneShotsThatAreLimitedTogetherAllSaySo(t *testing.T) {
	w := onReal(t, oneShot)
	w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(scripted.Reject(429, "THEIR-WORDS")) })
	statuses := make(chan int)
	for range 8 {
		chat := w.chat()
		go func() {
			reply, _ := chat.Try(context.Background(), user("hi"))
			statuses <- reply.Status
		}()
	}
	var got []int
	for range 8 {
		got = append(got, <-statuses)
	}
	w.equal("the statuses", got, "[429 429 429 429 429 429 429 429]")
	w.equal("the files that hold provider text", w.filesHolding("THEIR-WORDS"), "[]")
}

func TestTelemetryHasXAIsStatusAndACause(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.Next(scripted.Reject(426, "THEIR-WORDS"))
		w.fails(400, "provider_rejected", w.chat(), user("hi"))
		log, _ := os.ReadFile(filepath.Join(w.state, telemetry.FileName))
		w.equal("it is recorded", strings.Contains(string(log), `"cause":"cli_outdated","upstreamStatus":426`), true)
	})
}
