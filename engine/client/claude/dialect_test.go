package claude

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire/messages"
)

func TestWhatEachRequestIsFor(t *testing.T) {
	const tools, title = `"tools":[{"name":"Bash"}],`, `"output_config":{"format":{"schema":{"required":["title"]}}},`
	for _, test := range []struct {
		class, agent, members, words string
		purpose                      turn.Purpose
		role                         turn.Role
	}{
		{"main", "", tools, "The user stepped away, so I typed this", turn.Ordinary, ""},
		{"subagent", "a", tools, "task", turn.Ordinary, turn.SubAgent},
		{"compaction", "", tools, "in new words", turn.Compaction, ""},
		{"auxiliary", "", title, "<session>Fix the cart</session>", turn.Title, ""},
		{"auxiliary", "", tools, "<system-reminder>This is a side question from the user.", turn.Ordinary, turn.SideQuestion},
		{"auxiliary", "", "", "Web page content:", turn.Errand, ""},
		{"auxiliary", "", `"system":"You are evaluating a hook in Claude Code.",`, "Deny it", turn.Errand, ""},
		{"main", "", tools + `"system":"You are evaluating a PreToolUse hook in Claude Code.",`, "Deny it", turn.Ordinary, turn.SubAgent},
		{"auxiliary", "", `"system":"You are evaluating a stop-condition hook in Claude Code.",`, "Is it met?", turn.Ordinary, turn.SideQuestion},
		{"auxiliary", "", `"max_tokens":1,`, "Hi", turn.Probe, ""},
		{"", "", `"max_tokens":100,`, "Hi", turn.Ordinary, ""},
		{"auxiliary", "", tools, "something of a later release", turn.Unasked, ""},
		{"", "", tools, "CRITICAL: Respond with TEXT ONLY.", turn.Compaction, ""},
		{"", "", tools, "The user stepped away", turn.Unasked, ""},
		{"", "", tools, "[SUGGESTION MODE: …]", turn.Unasked, ""},
		{"", "a", "", "describe the agent", turn.Unasked, turn.SubAgent},
		{"", "", "", "hello", turn.Ordinary, ""},
	} {
		header := http.Header{"X-Claude-Code-Session-Id": {"s"}, "X-Claude-Code-Request-Class": {test.class}, "X-Claude-Code-Agent-Id": {test.agent}}
		req, err := Dialect.Parse(messages.NewFormat(), header, fmt.Appendf(nil, `{%s"model":"m","messages":[{"role":"user","content":%q}]}`, test.members, test.words))
		if err != nil || req.Purpose != test.purpose || req.Role != test.role || (req.Role != "") != (req.Parent == "s") {
			t.Errorf("%+v gave %+v, %v", test, req, err)
		}
	}
}

func TestAJudgeOnTheChatsModelIsOnlyAskedItsQuestion(t *testing.T) {
	for model, want := range map[string]string{"m": "You are evaluating a stop-condition hook\n\nMet? {\"model\":\"m\"}", "other": ""} {
		req, err := Dialect.Parse(messages.NewFormat(), http.Header{"X-Claude-Code-Session-Id": {"s"}}, fmt.Appendf(nil, `{"model":%q,
			"system":"You are evaluating a stop-condition hook","messages":[{"role":"user","content":"Met? {\"model\":\"m\"}"}]}`, model))
		if err != nil || req.Question != want || req.Conversation == "s" {
			t.Errorf("on %s: %+v, %v", model, req, err)
		}
	}
}

func TestASkillsTextIsNotTheUsersWord(t *testing.T) {
	req, err := Dialect.Parse(messages.NewFormat(), http.Header{"X-Claude-Code-Session-Id": {"s"}}, []byte(`{"model":"m","messages":[
		{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"Skill"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"Launching skill: a"},
			{"type":"text","text":"Do a."},{"type":"text","text":"Stop hook feedback: go on"},
			{"type":"text","text":"Goal check-in: go on"},{"type":"text","text":"[Your previous response had no visible output.]"},
			{"type":"text","text":"Mine."}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for i := range req.History {
		if it, _ := req.History[i].Get(); it.Typed() != (it.Text() == "Mine.") {
			t.Errorf("%+v is taken as typed: %t", it, it.Typed())
		}
	}
}

func TestARefusalHasAStatusThatIsNotRetried(t *testing.T) {
	for f, want := range map[*turn.Failure]string{
		turn.ErrPaused: "409 false", turn.ErrSignedOut: "401 false", turn.ErrAllowanceSpent: "429 false",
		turn.ErrContextFull: "400 false", turn.ErrRateLimited: "429 ", turn.ErrTemporary: "502 ",
	} {
		response := http.Header{}
		status, body := Dialect.Report(*f, nil, response).Status, messages.Format{}.ErrorBody(f)
		if got := fmt.Sprint(status, " ", response.Get("x-should-retry")); got != want || bytes.Contains(body, []byte("prompt is too long")) != (f == turn.ErrContextFull) {
			t.Errorf("%s gave %s, %s", f.Cause, got, body)
		}
	}
}
