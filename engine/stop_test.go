package engine_test

import (
	"fmt"
	"regexp"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func inTurn(id string) func(*groktest.Chat) {
	return func(c *groktest.Chat) { c.Metadata = fmt.Sprintf(`{"turn_id":%q}`, id) }
}

var urging = regexp.MustCompile(`(?i)unfinished|carry on|while you were working|continue`)

func TestTheModelIsNotUrgedOnAfterAnAbort(t *testing.T) {
	acrossPauses(t, func(w *world, pause func()) {
		for name, abort := range map[string]func(*groktest.Chat) []groktest.Item{
			"Codex says so": func(*groktest.Chat) []groktest.Item { return []groktest.Item{user("<turn_aborted>x</turn_aborted>")} },
			"a new turn":    func(c *groktest.Chat) []groktest.Item { inTurn("2")(c); return nil },
		} {
			chat := w.chat().With(inTurn("1"))
			w.backend.Next(echo)
			chat.History = append(chat.History, result(w.say(chat, user("FIRST")).Calls()[0], "ABORTED"))
			pause()
			calls := len(w.backend.Requests())
			w.say(chat, append(abort(chat), user("LEAVE-IT"))...)
			w.heard("FIRST", "ABORTED", "LEAVE-IT")
			w.modelCalls(calls + 1)
			w.equal("what urges the model when "+name, urging.FindString(w.backend.Last().Text()), "")
		}
	})
}

func (w *world) endSession() { ask(w, control.EndSession, w.status().Sessions[0].ID) }

func TestAfterEndOnlyTheUsersNextMessageReachesTheModel(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat().With(inTurn("1"))
		w.backend.Next(echo)
		chat.History = append(chat.History, result(w.say(chat, user("FIRST")).Calls()[0], "RESULT"))
		w.endSession()
		w.restart()
		wakeUp := groktest.Item{Type: "function_call_output", Name: "wake_up", Output: user("WAKE").Content}
		for turn, tails := range map[string][][]groktest.Item{
			"1": {nil, {user("typed while the tool ran")}},
			"2": {nil, {wakeUp}, {user("<subagent_notification>x</subagent_notification>")}, {user(`<codex_internal_context source="goal">`)}},
			"":  {nil, {groktest.Message("developer", "x")}},
		} {
			for _, tail := range tails {
				w.fails(400, "stopped_by_user", chat.With(inTurn(turn)), tail...)
			}
		}
		w.modelCalls(1)
		w.say(chat.With(inTurn("3")), user("NEXT"))
		w.heard("FIRST", "RESULT", "NEXT")
	})
}

func TestEndInMidReplyIsNotRetriedAndTheSameWordsMayBeSentAfresh(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat().With(inTurn("1"))
		chat.Originator, chat.OnDelta = "codex-tui", func(string) { w.endSession() }
		w.backend.Next(text("half"), scripted.Hang())
		failure := w.try(chat, user("FIRST")).Error
		w.equal("the codes", []string{failure.Code, failure.OwnCode}, "[invalid_prompt stopped_by_user]")
		chat.Originator, chat.OnDelta = "", nil
		w.fails(400, "stopped_by_user", chat, user("FIRST"))
		w.modelCalls(1)
		w.say(chat.With(inTurn("2")), user("FIRST"))
		w.heard("FIRST")
	})
}
