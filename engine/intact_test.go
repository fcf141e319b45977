package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/records/ended"
)

func TestAForkThatWaitedDoesNotHearItsParentsEdit(t *testing.T) {
	onBoth(t, setup{sessions: `"mode": "resumable", "max": 1`}, func(_ *testing.T, w *world) {
		parent := w.chat()
		w.say(parent, user("FIRST"))
		beforeEdit := slices.Clone(parent.History)
		w.say(parent, user("SECOND"))
		fork := parent.With(func(c *groktest.Chat) {
			c.Thread, c.Metadata = "fork", fmt.Sprintf(`{"forked_from_thread_id":%q}`, parent.Thread)
		})
		w.backend.Next(echo)
		w.say(parent, user("BUSY"))
		answered := w.begin(fork, user("FORKED"))
		w.awaitSessions(2)
		parent.History = beforeEdit
		w.say(parent, user("EDIT"))
		w.equal("the fork is answered", (<-answered).OK(), true)
		w.heard("FIRST", "SECOND", "FORKED")
		w.neverHeard("EDIT", "BUSY")
	})
}

func TestASavedConversationResumesThoughTheEndedRecordsAreDamaged(t *testing.T) {
	w := onFake(t, resumable)
	chat := w.chat()
	w.say(chat, user("FIRST"))
	w.gateway.Close()
	w.must(os.WriteFile(filepath.Join(w.home, ended.FileName), []byte("{"), 0o600))
	w.start()
	w.say(chat, user("SECOND"))
	w.cached()
	w.refused("ended_store_unavailable", w.chat(), user("new"))
}

func TestAnEmptiedTranscriptOfOneTurnIsToldOnce(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.say(chat, user("FIRST"))
		w.gateway.Close()
		transcripts, _ := filepath.Glob(filepath.Join(w.home, "sessions/*/*/chat_history.jsonl"))
		w.must(os.Truncate(transcripts[0], 0))
		w.start()
		w.say(chat, user("SECOND"))
		w.heard("FIRST", "SECOND")
	})
}

func TestARequestWhoseCLIIsStartingIsAskedToRetryWhenTheGatewayQuits(t *testing.T) {
	for _, mode := range []string{"resumable", "live"} {
		t.Run(mode, func(t *testing.T) {
			w := onFake(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode), habits: groktest.Habits{Stall: true}})
			chat := w.chat()
			answered := w.begin(chat.With(func(*groktest.Chat) {}), user("FIRST"))
			w.awaitSessions(1)
			w.gateway.Close()
			w.equal("the status", (<-answered).Status, 502)
			w.must(w.backend.Point(w.home, groktest.Habits{}))
			w.start()
			w.say(chat, user("FIRST"))
			w.modelCalls(1)
		})
	}
}
