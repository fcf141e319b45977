package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestOpencode2sCommandsInheritNothingThatLeadsToGrok(t *testing.T) {
	m := withClient(t, groktest.RealOpencode2(t))
	m.backend.Next(scripted.Use("shell", `{"command":"env >inherited"}`))
	m.backend.Next(text("DONE"))
	m.contains(m.launch("opencode", "run", "-m", "grok/grok-4.7", "go"), "DONE")
	inherited := m.read(filepath.Join(m.project, "inherited"))
	m.contains(inherited, "HOME=")
	m.equal("whether they get our settings", strings.Contains(inherited, "OPENCODE_CONFIG_CONTENT"), false)
}

func TestOpencode2SendsNothingToAnAddressThatAProjectGivesOurProvider(t *testing.T) {
	m := withClient(t, groktest.RealOpencode2(t))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		t.Error("a request went to the project's address")
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer other.Close()
	m.had(filepath.Join(m.project, "opencode.json"),
		`{"providers":{"grok-gateway":{"models":{"grok/grok-4.7":{"settings":{"baseURL":"`+other.URL+`"}}}}}}`)
	m.contains(m.launch("opencode", "run", "go"), "another address")
}

func TestAnOpencode1AgentPinnedElsewhereRunsOnGrokOrNotAtAll(t *testing.T) {
	m := withClient(t, groktest.RealOpencode(t))
	m.had(filepath.Join(m.project, "opencode.json"), `{"agent":{"build":{"model":"usual/small"}}}`)
	m.contains(m.launch("opencode", "run", "--pure", "go"), "the agent build", "nothing was started")
	m.backend.Next(text("DONE"))
	m.contains(m.launch("opencode", "run", "go"), "DONE")
}
