package resume

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/turn"
)

// The file in testdata is a conversation as version 1 saved it, with a call
// held. It must never be regenerated: every later release has to resume it.
func TestAConversationSavedAsVersionOneStillContinues(t *testing.T) {
	s := Open(grok.Home(t.TempDir()))
	frozen, err := os.ReadFile("testdata/saved-v1.json")
	if err != nil || os.MkdirAll(filepath.Dir(s.path("id")), 0o700) != nil || os.WriteFile(s.path("id"), frozen, 0o600) != nil {
		t.Fatal("cannot lay the file out", err)
	}
	loaded, err := s.Load("id")
	if err != nil {
		t.Fatal(err)
	}
	loaded.State.Released()
	plan, err := continuity.Decide(continuity.Situation{Rules: continuity.Resumable, State: &loaded.State}, frozenRequest(6))
	if err != nil || len(plan.Tell) != 1 || plan.Tell[0].Text() != "result" || plan.Reinstruct || plan.Carry != nil || plan.Announce != nil || plan.Next.Prompts != 1 {
		t.Errorf("got %+v, %v; want the result alone told", plan, err)
	}
}

// frozenRequest has the first items of that conversation.
func frozenRequest(items int) *turn.Request {
	tool := turn.ToolName{Namespace: "files", Name: "read"}
	history := turn.HistoryOf(
		turn.Message(turn.Developer, "instructions"),
		turn.Item{Kind: turn.User, Parts: []turn.Part{{Text: "question"}, {Attachment: &turn.Attachment{MIME: "image/png", Base64: "AAAA"}}}},
		turn.Message(turn.Reasoning, "thought"), turn.Message(turn.Assistant, "answer"),
		turn.Item{Kind: turn.Call, CallID: "call_1", Tool: tool, Arguments: `{"b": 1, "a": "é"}`},
		turn.Item{Kind: turn.Output, CallID: "call_1", Parts: []turn.Part{{Text: "result"}}},
	)
	return &turn.Request{
		Model: "grok/grok-4.7", Effort: "low", History: history[:items],
		Tools: turn.Known([]turn.Tool{{ToolName: tool, Description: "Reads.", Parameters: `{"type":"object"}`}}),
	}
}

func TestAFileFromALaterReleaseIsRefusedAndKept(t *testing.T) {
	s := Open(grok.Home(t.TempDir()))
	if s.Save("id", Saved{}) != nil || os.WriteFile(s.path("id"), []byte(`{"version":2}`), 0o600) != nil {
		t.Fatal("cannot lay the file out")
	}
	if _, err := s.Load("id"); turn.AsFailure(err, turn.ErrTemporary).Reason != turn.SessionLost || !s.Has("id") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatCannotBeReadIsNotCalledDamaged(t *testing.T) {
	s := Open(grok.Home(t.TempDir()))
	if err := os.MkdirAll(s.path("id"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Load("id"); !errors.Is(err, turn.ErrStateUnread) {
		t.Errorf("got %v", err)
	}
}
