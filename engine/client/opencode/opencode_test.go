package opencode

import (
	"fmt"
	"net/http"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/chat"
	"gateway/engine/wire/responses"
)

// asking parses a request that has a system prompt of the user's own, and then these messages.
func asking(t *testing.T, members string, texts ...string) *wire.Request {
	t.Helper()
	body := fmt.Appendf(nil, `{%s"model":"m","messages":[{"role":"system","content":"Speak French."}`, members)
	for _, text := range texts {
		body = fmt.Appendf(body, `,{"role":"user","content":%q}`, text)
	}
	req, err := Dialect.Parse(chat.NewFormat(), http.Header{"X-Opencode-Session-Id": {"s"}}, append(body, "]}"...))
	if err != nil {
		t.Fatal(err)
	}
	return req
}

const tools = `"tools":[{"function":{"name":"shell"}}],`

func TestWhatEachRequestIsFor(t *testing.T) {
	for _, test := range []struct {
		members, words string
		purpose        turn.Purpose
		role           turn.Role
	}{
		{tools, "Generate a title for this conversation: my thesis", turn.Ordinary, turn.Chat},
		{"", "hello", turn.Ordinary, turn.Chat},
		{"", "Here is the conversation so far:\n<conversation>a</conversation>\nCreate a new anchored summary", turn.Compaction, turn.Chat},
		{tools, "You MUST summarize the conversation above into", turn.Compaction, turn.Chat},
		{tools, "Update the existing checkpoint in the conversation above", turn.Compaction, turn.Chat},
		{tools, "Update the existing checkpoint file", turn.Ordinary, turn.Chat},
		{tools, "The previous response did not fill in the required summary template.", turn.Compaction, turn.Chat},
		{tools, "The user is asking a quick side question about", turn.Ordinary, turn.SideQuestion},
		{tools, "Stop acting as the assistant. You are now the reviewer for", turn.Ordinary, turn.SideQuestion},
	} {
		if req := asking(t, test.members, test.words); req.Purpose != test.purpose || req.Role != test.role || (req.Role == turn.Chat) != (req.Conversation == "s") {
			t.Errorf("%+v gave %+v", test, req)
		}
	}
}

func TestATitleIsTheUsersFirstWords(t *testing.T) {
	for _, texts := range [][]string{
		{"Generate a title for this conversation:\n", "Fix the cart"},
		{"Generate a title for this conversation:\n", "Fix the cart", "<system-reminder>Plan."},
		{"Here is the first message of the conversation:\n<message>\nFix the cart\n</message>\nReply with only the title."},
		{"Here is the conversation so far:\n<conversation>\nOriginal request:\nFix the cart\n</conversation>\nReply with only the title."},
	} {
		req := asking(t, "", texts...)
		if title, err := req.Client.Title(&req.Request); req.Purpose != turn.Title || title != "Fix the cart" || err != nil {
			t.Errorf("%q gave purpose %d, %q, %v", texts, req.Purpose, title, err)
		}
	}
}

func TestWhatOpencodeWritesIsNotTheUsersWord(t *testing.T) {
	req := asking(t, tools, "<conversation-checkpoint>\n", "You MUST summarize the conversation above", "Continue working toward the active goal.",
		`<shell id="1" state="completed">`, `<subagent sessionID="1">`, "The server restarted while you were working.", "Mine.")
	for i := range req.History {
		if it, _ := req.History[i].Get(); it.Typed() != (it.Text() == "Mine.") || (it.Cue == turn.Summary) != (i == 1) {
			t.Errorf("%+v is taken as typed: %t", it, it.Typed())
		}
	}
}

func TestASubAgentHasAConversationOfItsOwn(t *testing.T) {
	for _, header := range []http.Header{
		{"User-Agent": {"opencode/1"}, "X-Session-Id": {"child"}, "X-Parent-Session-Id": {"parent"}},
		{"X-Opencode-Session-Id": {"child"}, "X-Session-Id": {"root"}, "X-Opencode-Parent-Session-Id": {"parent"}},
	} {
		req, err := Dialect.Parse(chat.NewFormat(), header, []byte(`{"model":"m","messages":[{"role":"user","content":"task"}]}`))
		if err != nil || req.Conversation != "child" || req.Parent != "parent" || req.Role != turn.SubAgent {
			t.Errorf("%v gave %+v, %v", header, req, err)
		}
	}
}

func TestWordsThatEndARequestInTheModelsRoleAreANotice(t *testing.T) {
	req, err := Dialect.Parse(responses.NewFormat(), http.Header{"User-Agent": {"opencode/1"}},
		[]byte(`{"model":"m","input":[{"role":"user","content":"go"},{"role":"assistant","content":"No more steps."}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if notice, _ := req.History[1].Get(); notice.Kind != turn.Developer || !notice.Loose {
		t.Errorf("got %+v", notice)
	}
}

func TestAShellCommandFailsByItsExitCode(t *testing.T) {
	call := turn.Item{Kind: turn.Call, Tool: turn.ToolName{Name: "shell"}, Arguments: `{"command":"make"}`}
	for output, code := range map[string]string{
		"no\n\nExited with code 3": "3", "Exited with code 1\n": "1", "error: only a word": "", "Exited with code 2\nand went on": "",
	} {
		if run := readRun(call, turn.Message(turn.Output, output)); run.Command != "make" || run.ExitCode != code || (run.Outcome == turn.Failed) != (code != "") {
			t.Errorf("%q gave %+v", output, run)
		}
	}
}

func TestAToolsPicturesAreNotTheUsersWord(t *testing.T) {
	req, err := Dialect.Parse(chat.NewFormat(), http.Header{"User-Agent": {"opencode/1"}}, []byte(`{"model":"m","messages":[
		{"role":"assistant","tool_calls":[{"id":"1"}]},{"role":"tool","tool_call_id":"1","content":"read"},
		{"role":"user","content":[{"type":"text","text":"Attached media from tool result:"},{"type":"image_url","image_url":{"url":"u"}}]},
		{"role":"user","content":"Mine."}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for i := range req.History {
		if it, _ := req.History[i].Get(); it.Typed() != (it.Text() == "Mine.") {
			t.Errorf("%+v is taken as typed: %t", it, it.Typed())
		}
	}
}
