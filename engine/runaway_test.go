package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// warnings are the codes of the notices that still stand.
func (w *world) warnings() (codes []control.NoticeCode) {
	for _, n := range w.gateway.Status().Notices {
		if !n.Resolved && n.Severity != turn.Info {
			codes = append(codes, n.Code)
		}
	}
	return codes
}

func TestARepeatedMessageMeetsTheStepLimitWhoseWarningIsItsOwn(t *testing.T) {
	w := onFake(t, resumable)
	ask(w, control.SetLimits, control.Limits{StepsPerMessage: 3})
	chat, again := w.chat(), user("Go on.")
	for range 3 {
		w.say(chat, again)
	}
	for range 2 {
		w.fails(400, "limit_reached", chat, again)
	}
	events := telemetry.Open(w.state).Since(time.Time{})
	w.equal("the last event's cause", events[len(events)-1].Cause, "step_limit")

	w.say(w.chat(), user("elsewhere"))
	w.equal("the warnings", w.warnings(), "[limit_reached]")
	w.say(chat, again, again)
	w.equal("the warnings", w.warnings(), "[]")
	for range 2 {
		w.say(chat, again)
	}
	w.fails(400, "limit_reached", chat, again, again)
}

func TestALongRunIsAnnouncedUntilTheNextMessage(t *testing.T) {
	w := onFake(t, setup{})
	w.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		return steps(scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, len(r.Input))))
	})
	chat := w.chat()
	reply := w.say(chat, user("go"))
	for calls := 1; calls < 80; calls++ {
		w.equal(fmt.Sprint("a warning after ", calls), w.warnings() != nil, calls >= 75)
		reply = w.say(chat, result(reply.Calls()[0], "fine"))
	}
	w.equal("it notifies", w.gateway.Status().Notices[0].Notify, true)
	w.backend.Next(text("done"))
	w.say(chat, result(reply.Calls()[0], "fine"))
	w.say(chat, user("more"))
	w.await("no warning", func(control.Provider) bool { return w.warnings() == nil }) // it goes just after the reply
}

var rambling = append(slices.Repeat(steps(text("Let me check the file again, as I said before. ")), 500), scripted.Hang())

func TestARamblingReplyIsCutOffAndNotAskedForAgain(t *testing.T) {
	for _, mode := range []string{"resumable", "live"} {
		t.Run(mode, func(t *testing.T) {
			onBoth(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode)}, func(_ *testing.T, w *world) {
				chat := w.chat()
				w.backend.Next(rambling...)
				w.equal("the code", w.try(chat, user("FIRST")).Error.Code, "no_progress")
				w.fails(400, "no_progress", chat, user("FIRST"))
				w.say(chat, user("FIRST"), user("SECOND"))
				w.heard("FIRST", "SECOND")
				w.modelCalls(2)
			})
		})
	}
}

func TestEveryModelCallThatBeganIsBooked(t *testing.T) {
	for _, mode := range []string{"resumable", "live", "oneshot"} {
		t.Run(mode, func(t *testing.T) {
			onBoth(t, setup{sessions: fmt.Sprintf(`"mode": %q, "max": 8`, mode)}, func(_ *testing.T, w *world) {
				for _, reply := range [][]scripted.Step{{text("whole")}, {scripted.Reject(500, "down")}, {text("half"), scripted.Drop()}, rambling} {
					w.backend.Next(reply...)
					w.try(w.chat(), user("go"))
				}
				w.interrupt(w.chat(), steps(text("half")), user("go"))
				w.interrupt(w.chat(), nil, user("go"))
				w.restart()
				total := ask(w, control.GetUsage, control.UsageQuery{}).Total
				w.equal("the calls, and those of unknown cost", []int64{total.ModelCalls, total.UnpricedCalls}, "[5 4]")
			})
		})
	}
}
