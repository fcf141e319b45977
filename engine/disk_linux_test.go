package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/turn"
)

func TestAFullDiskIsNamedAndCostsASavedConversationNothing(t *testing.T) {
	const megabytes = 8
	small := resumable
	small.before = func(w *world) {
		if !groktest.MemoryDisk(t, w.state, megabytes) {
			t.Skip("this system gives tests no mounts of their own")
		}
		w.must(w.backend.Point(w.home, w.habits))
		w.must(w.backend.SignIn(w.home))
	}
	w := onReal(t, small)
	chat, filler := w.chat(), filepath.Join(w.state, "filler")
	w.say(chat, user("FIRST"))
	w.gateway.Close()
	_ = os.WriteFile(filler, make([]byte, megabytes<<20), 0o600) // as much as fits
	w.start()
	w.equal("the message", w.fails(502, "temporary_failure", chat, user("SECOND")).Message, turn.ErrDiskFull.Sentence)
	w.must(os.Remove(filler))
	w.say(chat, user("SECOND"))
	w.cached()
	w.equal("the warnings", w.warnings(), "[]")
}
