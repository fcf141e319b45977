package client

import (
	"fmt"
	"net/http"
	"testing"

	"gateway/engine/wire"
	"gateway/engine/wire/chat"
)

// plain parses messages that are given as a role and a text each.
func plain(t *testing.T, userAgent string, messages ...string) *wire.Request {
	body := ""
	for i := 0; i < len(messages); i += 2 {
		body += fmt.Sprintf(`,{"role":%q,"content":%q,"tool_call_id":"1"}`, messages[i], messages[i+1])
	}
	req, err := Dialect{}.Parse(chat.NewFormat(), http.Header{"User-Agent": {userAgent}}, []byte(`{"model":"m","messages":[`+body[1:]+`]}`))
	if err != nil {
		t.Fatal(err)
	}
	return req
}

func TestTheFolderComesFromTheOpeningMessagesAlone(t *testing.T) {
	for _, test := range []struct {
		messages []string
		want     string
	}{
		{[]string{"system", "Stay in the working directory.\nCurrent working directory: /a/My App\r\nBe brief."}, "/a/My App"},
		{[]string{"system", "Your working directory is `/a/b`. Be brief."}, "/a/b"},
		{[]string{"system", "İİ The working directory is /a/b.c. Be brief."}, "/a/b.c"},
		{[]string{"user", "<system-reminder>I am working in the directory: /a/b\n</system-reminder>", "user", "go"}, "/a/b"},
		{[]string{"user", "<environment>\n<cwd>/a/b</cwd>\n</environment>\ngo"}, "/a/b"},
		{[]string{"user", "Is my working directory /a/b?"}, ""},
		{[]string{"user", "go", "tool", "<env_info>Working directory: /a/b</env_info>"}, ""},
	} {
		if got := plain(t, "", test.messages...).Folder(); got != test.want {
			t.Errorf("%q gave %q", test.messages, got)
		}
	}
}

func TestAnSDKsNameIsNotTheAgents(t *testing.T) {
	const folder = "\nWorking directory: /a"
	for _, test := range [][3]string{
		{"Zephyr/2.1 (linux)", "", "Zephyr"},
		{"OpenAI/JS 7.0", "You are Night Owl, a coding agent." + folder, "Night Owl"},
		{"ai-sdk/openai/3", "You are an assistant operating inside owl, a harness." + folder, "owl"},
		{"python-httpx/1", "You are Shakespeare, a poet.", "API"},
		{"Go-http-client/1.1", "You are a careful agent." + folder, "API"},
	} {
		if got := plain(t, test[0], "system", test[1], "user", "go").ClientName(); got != test[2] {
			t.Errorf("%q gave %q", test, got)
		}
	}
}

func TestTagsAreTheRequestOnlyOfACallerThatNeverUsesWords(t *testing.T) {
	for first, want := range map[string]string{"go": "[true false false]", "<order>go</order>": "[true true false]"} {
		req := plain(t, "", "user", first, "assistant", "ok", "user", "<order>more</order>", "user", "<budget>1</budget>")
		var typed []bool
		for _, i := range []int{0, 2, 3} {
			it, _ := req.History[i].Get()
			typed = append(typed, it.Typed())
		}
		if fmt.Sprint(typed) != want {
			t.Errorf("after %q: %v", first, typed)
		}
	}
}
