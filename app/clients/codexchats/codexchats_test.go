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

const (
	said      = `{"type":"response_item","payload":{"type":"message","role":"user","content":"0123456789abcd"}}` + "\n"
	counted   = `{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":900}}}}` + "\n"
	compacted = `{"type":"compacted"}` + "\n"
	idEnd     = "000000-0000-7000-8000-000000000000"
)

// writeLog takes the start of an id, the members of the first line, and the other lines.
func writeLog(t *testing.T, home, id string, hoursOld int, about, rest string) {
	path := filepath.Join(home, "sessions/2027/01/04", "rollout-2027-01-04T12-00-00-"+id+idEnd+".jsonl")
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(`{"type":"session_meta","payload":{`+about+"}}\n"+rest), 0o600),
		os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(hoursOld)*time.Hour)))
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhichChatIsHandedOff(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	for age, log := range []struct{ id, folder, provider, source, rest string }{
		{"aa", folder, "grok", `"cli"`, said},
		{"bb", "/elsewhere", "openai", `"cli"`, said + counted},
		{"c1", folder, "openai", `{"subagent":"review"}`, said},
		{"c2", folder, "openai", `"cli"`, ""},
		{"dd", folder, "openai", `"vscode"`, said + "not JSON\n" + said},
		{"ee", folder, "openai", `"cli"`, said},
	} {
		writeLog(t, home, log.id, age, fmt.Sprintf(`"cwd":%q,"model_provider":%q,"source":%s`, log.folder, log.provider, log.source), log.rest)
	}
	for side, cases := range map[Side]map[string]string{
		Elsewhere: {"": "dd 8", "BB": "bb 900", "c": "several chats", "ff": "there is no chat"},
		Grok:      {"": "aa 4", "aa": "aa 4", "dd": "is not with Grok"},
	} {
		for prefix, want := range cases {
			chat, err := Find(home, folder, prefix, side)
			if got := fmt.Sprintf("%.2s %d %v", chat.ID, chat.Tokens, err); !strings.Contains(got, want) {
				t.Errorf("%q with %s gave %s", prefix, side, got)
			}
		}
		if _, err := Find(home, home, "", side); err == nil {
			t.Errorf("a folder with no chat has one with %s", side)
		}
	}
}

func TestAForkIsTracedToWhatItGoesOnFrom(t *testing.T) {
	home := t.TempDir()
	copyOf := func(parent string) string { return `"forked_from_id":"` + parent + idEnd + `"` }
	forkOf := func(parent string) string { return copyOf(parent) + `,"history_base":{}` }
	writeLog(t, home, "aa", 0, "", said+counted)
	for _, test := range []struct{ id, about, rest, want string }{
		{"bb", forkOf("aa"), said + said, "908 bb+0 aa+8"},
		{"cc", forkOf("bb"), said + counted, "900 cc+0 bb+4 aa+12"},
		{"dd", copyOf("aa"), said + said, "8 dd+0 aa+4"},
		{"ee", forkOf("aa"), compacted + said, "5 ee+0"},
		{"ff", forkOf("99"), said, "4 ff+0 99+4"},
		{"11", forkOf("11"), counted, "900" + strings.Repeat(" 11+0", maxAncestors+1)},
	} {
		writeLog(t, home, test.id, 0, test.about, test.rest)
		chat, err := Find(home, home, test.id, Elsewhere)
		got := fmt.Sprint(chat.Tokens)
		for _, a := range chat.Lineage {
			got += fmt.Sprintf(" %.2s+%d", a.ID, a.TokensSince)
		}
		if got != test.want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, test.want)
		}
	}
}
