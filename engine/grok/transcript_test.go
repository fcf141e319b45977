package grok

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gateway/engine/turn"
)

const batchLine = `{"type":"assistant","tool_calls":[{"id":"a"},{"id":"b"}]}` + "\n"

func resultLine(id, content string) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_call_id":%q,"content":%q}`+"\n", id, content)
}

func TestAuditFindsWhatReachedTheHistory(t *testing.T) {
	const lost, interjection = "Tool call was not executed", `{"type":"user","synthetic_reason":"interjection"}` + "\n"
	long := strings.Repeat("é", 300)
	receipts := []Receipt{NewReceipt("a", []turn.Part{{Text: long}}), NewReceipt("b", nil)}
	w := scratch(t, scripted(t, ""))
	if _, err := w.cli.Home.Audit(w.id, "s", receipts); !errors.Is(err, ErrUnknowable) {
		t.Errorf("with no transcript: %v", err)
	}
	for name, c := range map[string]struct{ transcript, want string }{
		"both":                    {batchLine + resultLine("b", "") + resultLine("a", long+" and a reminder"), "a b"},
		"neither":                 {batchLine, ""},
		"notes in their place":    {batchLine + resultLine("a", lost) + resultLine("b", lost), ""},
		"changed places":          {batchLine + resultLine("b", long), "a"},
		"a torn last line":        {batchLine + resultLine("a", long) + `{"type":"tool_res`, "a"},
		"an interjection":         {batchLine + resultLine("a", long) + interjection, "a interjection"},
		"an earlier batch":        {batchLine + resultLine("a", long) + interjection + batchLine, ""},
		"no such batch":           {resultLine("a", long), "unknowable"},
		"a broken line":           {batchLine + "{\n", "unknowable"},
		"an unknown type":         {batchLine + `{"type":"new"}` + "\n", "unknowable"},
		"content of a new format": {batchLine + `{"type":"tool_result","tool_call_id":"a","content":[]}` + "\n", "unknowable"},
	} {
		put(t, filepath.Join(transcriptsOf(w.cli.Home, w.id), "s", "chat_history.jsonl"), c.transcript)
		found, err := w.cli.Home.Audit(w.id, "s", receipts)
		got := slices.Sorted(maps.Keys(found.Results))
		if found.Interjection {
			got = append(got, "interjection")
		}
		if errors.Is(err, ErrUnknowable) {
			got = append(got, "unknowable")
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
