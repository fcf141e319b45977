package clients

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"gateway/engine/client"
)

func TestTheManualListsEveryClient(t *testing.T) {
	manual, err := os.ReadFile("../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range All {
		if row := "| " + c.Name + " | `gateway " + c.Program + "` | `" + c.Package + "` |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/clients.md lacks the row %s", row)
		}
	}
}

func TestAClientIsKnownByItsHeadersAndAScriptIsPlain(t *testing.T) {
	for header, want := range map[string]string{
		"Thread-Id": "Codex", "X-Claude-Code-Session-Id": "Claude Code", "X-Opencode-Session-Id": "opencode", "X-Session-Id": "", "User-Agent": "",
	} {
		if got := client.Of(http.Header{header: {"a"}}, Dialects()).Name; got != want {
			t.Errorf("%s is taken for %q", header, got)
		}
	}
}
