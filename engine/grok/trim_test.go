package grok

import (
	"strings"
	"testing"
)

func TestATrimKeepsWholeLinesUpToItsPromptOrStep(t *testing.T) {
	history := []string{
		`{"type":"system","content":"\"prompt_index\":9"}`,
		`{"type":"user","prompt_index":0}`,
		`{"type":"assistant","tool_calls":[{"id":"a"}]}`,
		`{"type":"tool_result","tool_call_id":"a"}`,
		`{"type":"reasoning"}`,
		`{"type":"assistant","tool_calls":[{"id":"b"},{"id":"c"}]}`,
		`not JSON`,
		`{"type":"user","prompt_index":1}`,
	}
	text := strings.Join(history, "\n") + "\n"
	for _, test := range []struct {
		trim Trim
		kept int
	}{
		{Trim{Prompts: 2}, 8},
		{Trim{Prompts: 1}, 7},
		{Trim{Prompts: 0}, 1},
		{Trim{Prompts: 2, Calls: []string{"c"}}, 4},
		{Trim{Prompts: 2, Calls: []string{"c", "a"}}, 2},
		{Trim{Prompts: 2, Calls: []string{"gone"}}, 8},
	} {
		if got, want := text[:test.trim.size([]byte(text))], strings.Join(history[:test.kept], "\n")+"\n"; got != want {
			t.Errorf("%+v kept:\n%s", test.trim, got)
		}
	}
}
