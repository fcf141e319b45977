package clients

import (
	"net/http"
	"net/http/httptest"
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
		if row := "| " + c.Name + " | `gateway " + c.Command() + "` | `" + c.Package + "` |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/clients.md lacks the row %s", row)
		}
	}
}

func TestAClientIsKnownByItsHeadersOnItsOwnAPIs(t *testing.T) {
	for request, want := range map[string]string{
		"/v1/responses Thread-Id": "Codex", "/v1/responses X-Session-Id": "", "/v1/chat/completions Thread-Id": "",
		"/v1/responses Thread-Id X-Opencode-Session-Id": "opencode", "/v1/chat/completions X-Opencode-Session-Id": "opencode",
		"/v1/messages Thread-Id X-Claude-Code-Session-Id": "Claude Code", "/v1/messages/count_tokens X-Claude-Code-Session-Id": "",
	} {
		words := strings.Fields(request)
		r := httptest.NewRequest(http.MethodPost, words[0], nil)
		for _, header := range words[1:] {
			r.Header.Set(header, "a")
		}
		if got := client.Of(r, Dialects()).Name; got != want {
			t.Errorf("%s is taken for %q", request, got)
		}
	}
}
