package codexchats

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWhichChatIsHandedOff(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	const said = `{"type":"response_item","payload":{"type":"message","role":"user","content":"0123456789abcd"}}` + "\n"
	const counted = `{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":900}}}}` + "\n"
	for age, log := range []struct{ id, folder, provider, source, rest string }{
		{"aa", folder, "grok", `"cli"`, said},
		{"bb", "/elsewhere", "openai", `"cli"`, said + counted},
		{"c1", folder, "openai", `{"subagent":"review"}`, said},
		{"c2", folder, "openai", `"cli"`, ""},
		{"dd", folder, "openai", `"vscode"`, said + "not JSON\n" + said},
		{"ee", folder, "openai", `"cli"`, said},
	} {
		path := filepath.Join(home, "sessions/2027/01/04", "rollout-2027-01-04T12-00-00-"+log.id+"000000-0000-7000-8000-000000000000.jsonl")
		first := fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q,"model_provider":%q,"source":%s}}`+"\n", log.folder, log.provider, log.source)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(first+log.rest), 0o600),
			os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
		if err != nil {
			t.Fatal(err)
		}
	}
	for prefix, want := range map[string]string{"": "dd 8", "BB": "bb 900", "c": "several chats", "ff": "there is no chat"} {
		chat, err := Find(home, folder, prefix)
		if got := fmt.Sprintf("%.2s %d %v", chat.ID, chat.Tokens, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", prefix, got)
		}
	}
	if _, err := Find(home, home, ""); err == nil {
		t.Error("a folder with no chat has one")
	}
}
