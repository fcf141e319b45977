package codex

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"strings"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

func TestTheCatalogHasBothShapesAndEveryKeyThatCodexRequires(t *testing.T) {
	var list struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
		Models []map[string]jsontext.Value `json:"models"`
	}
	if err := json.Unmarshal(Catalog([]turn.Model{{Name: "grok/a"}}), &list); err != nil || list.Data[0].ID != "grok/a" {
		t.Fatalf("got %+v, %v", list, err)
	}
	for key := range strings.FieldsSeq(`slug display_name base_instructions supported_reasoning_levels shell_type visibility
		supported_in_api priority support_verbosity truncation_policy experimental_supported_tools`) {
		if value := list.Models[0][key]; value == nil || value.Kind() == 'n' {
			t.Errorf("%s is missing", key)
		}
	}
}

func TestHeadersSayWhoIsAskingAndWhy(t *testing.T) {
	for _, c := range []struct {
		thread, meta, conversation, parent string
		purpose                            turn.Purpose
	}{
		{"", "", "session", "", turn.Ordinary},
		{"t", `{"request_kind":"turn","forked_from_thread_id":"p"}`, "t", "p", turn.Ordinary},
		{"t", `{"request_kind":"turn","thread_source":"thread_title"}`, "t", "", turn.Title},
		{"t", `{"request_kind":"compaction"}`, "t", "", turn.Compaction},
		{"t", `{"request_kind":"memory"}`, "t", "", turn.Memory},
		{"t", `{"request_kind":"prewarm"}`, "t", "", turn.Prewarm},
		{"t", `{"thread_source":"system"}`, "t", "", turn.Recap},
	} {
		req, err := Dialect.Parse(responses.NewFormat(), http.Header{"Session-Id": {"session"}, "Thread-Id": {c.thread}, "X-Codex-Turn-Metadata": {c.meta}}, []byte(`{"model":"m","input":"hi"}`))
		if err != nil || req.Conversation != c.conversation || req.Parent != c.parent || req.Purpose != c.purpose {
			t.Errorf("%s: %+v, %v", c.meta, req, err)
		}
	}
	if _, err := Dialect.Parse(responses.NewFormat(), http.Header{"X-Codex-Turn-Metadata": {"7"}}, []byte(`{"model":"m","input":"hi"}`)); err == nil || !strings.Contains(err.Error(), "x-codex-turn-metadata") {
		t.Errorf("a broken header gave %v", err)
	}
}

func TestTheFolderComesFromTheOpeningMessages(t *testing.T) {
	environment := turn.Message(turn.User, "<environment_context>\n<cwd>/a &amp; b/</cwd>")
	for want, history := range map[string]turn.History{
		"/a & b": turn.HistoryOf(turn.Message(turn.Developer, "rules"), environment),
		"":       turn.HistoryOf(turn.Message(turn.User, "see <cwd>/x</cwd>"), turn.Message(turn.Assistant, "hi"), environment),
	} {
		if got := folder(&turn.Request{History: history}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
