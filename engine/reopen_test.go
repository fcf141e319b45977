package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/turn"
)

// chatIn has Codex say something in a folder under the world's root.
func (w *world) chatIn(name, thread, metadata string) (chat *groktest.Chat, folder string) {
	w.Helper()
	folder = filepath.Join(w.root, name)
	w.must(os.MkdirAll(folder, 0o700))
	chat = w.chat()
	chat.Thread, chat.Originator, chat.Metadata = thread, "codex_cli_rs", "{"+metadata+"}"
	w.say(chat, groktest.InFolder(folder), groktest.User("about "+name))
	return chat, folder
}

func (w *world) findsNoChat(query control.ChatQuery, why string) {
	w.Helper()
	if _, err := control.FindChat.Call(w.Context(), w.hub, query); err == nil || !strings.Contains(err.Error(), why) {
		w.Fatalf("%+v gave %v, want %q", query, err, why)
	}
}

func TestAChatIsFoundByItsFolderOrItsID(t *testing.T) {
	w := onFake(t, resumable)
	older, shop := w.chatIn("a/shop", "THREAD-older", "")
	_, namesake := w.chatIn("b/shop", "THREAD-namesake", "")
	w.chatIn("a/shop", "THREAD-newer", "")
	w.chatIn("a/shop", "THREAD-helper", `"thread_source": "subagent", "parent_thread_id": "THREAD-older"`)
	latest := func(folder string) control.Chat { return ask(w, control.FindChat, control.ChatQuery{Folder: folder}) }
	w.equal("the latest", latest(shop).Bookmark.Conversation, "THREAD-newer")
	older.Effort = "low"
	w.say(older, groktest.User("again"))
	w.restart()
	w.equal("the latest now", latest(shop).Bookmark, turn.Bookmark{Conversation: "THREAD-older", Folder: shop, Model: groktest.Model, Effort: "low"})
	found := latest(namesake)
	w.equal("the namesake's", found.Bookmark.Conversation, "THREAD-namesake")
	w.equal("by id", ask(w, control.FindChat, control.ChatQuery{ID: found.ID[:7]}), found)
	w.findsNoChat(control.ChatQuery{Folder: w.root}, "no conversation to resume")
	w.findsNoChat(control.ChatQuery{ID: "zz"}, "no conversation")

	files := w.filesHolding("THREAD-namesake")
	w.equal("the files that hold the client's id", len(files), 1)
	w.must(os.Remove(namesake))
	w.findsNoChat(control.ChatQuery{ID: found.ID}, "has gone")
	ask(w, control.Forget, found.ID)
	w.equal("what Forget left", len(w.filesHolding("THREAD-namesake"))+len(w.filesHolding(namesake)), 0)
}

func TestAChatWithNoBookmarkGainsOneWithItsNextMessage(t *testing.T) {
	w := onFake(t, resumable)
	chat, folder := w.chatIn("shop", "THREAD", "")
	w.restart()
	bookmarks, _ := filepath.Glob(filepath.Join(w.home, "sessions/*/.gateway-bookmark"))
	w.equal("the bookmarks", len(bookmarks), 1)
	w.must(os.Remove(bookmarks[0]))
	w.findsNoChat(control.ChatQuery{Folder: folder}, "Codex's own list")
	w.say(chat, groktest.User("again"))
	w.equal("the id", ask(w, control.FindChat, control.ChatQuery{Folder: folder}).Bookmark.Conversation, "THREAD")
}

func TestWhatCannotBeReopenedSaysWhy(t *testing.T) {
	w := onFake(t, resumable)
	for _, tt := range []struct{ thread, metadata, why string }{
		{"--yolo", "", "not safe"},
		{"helper", `"thread_source": "subagent", "parent_thread_id": "x"`, "sub-agent"},
	} {
		w.chatIn("shop", tt.thread, tt.metadata)
		sessions := w.status().Sessions
		w.findsNoChat(control.ChatQuery{ID: sessions[len(sessions)-1].ID}, tt.why)
	}
	w.say(w.chat(), groktest.User("from a script"))
	w.findsNoChat(control.ChatQuery{ID: w.status().Sessions[2].ID}, "script")

	w.sessions = `"mode": "live"`
	w.writeSettings()
	ask(w, control.Reload, control.None{})
	_, folder := w.chatIn("billing", "live", "")
	w.findsNoChat(control.ChatQuery{Folder: folder}, "live mode")
}
