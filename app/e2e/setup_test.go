package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// installCodex puts the real Codex where installers do, which is not on PATH.
func (m *machine) installCodex() {
	bin := filepath.Join(m.user, ".local", "bin")
	m.must(os.MkdirAll(bin, 0o700))
	m.must(os.Symlink(groktest.RealCodex(m), filepath.Join(bin, "codex")))
}

func TestSetUpChoosesResumableUnlessAModeIsNamed(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.start()
	for _, step := range []struct{ flag, mode string }{{"", "resumable"}, {"--live", "live"}, {"--default", "live"}, {"--resumable", "resumable"}} {
		m.contains(m.run(0, strings.Fields("setup codex "+step.flag)...), step.mode+" mode")
		m.equal("the mode after "+step.flag, m.status().Mode, step.mode)
		profile := m.read(filepath.Join(m.user, ".codex", "grok.config.toml"))
		m.equal("whether steering is off", strings.Contains(profile, "instant_interrupt"), step.mode == "live")
	}
}

func TestSetUpPassesOverADearDefaultAndDescribesIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t, groktest.RealGrok(t), "")
	m.backend.Change(func(a *scripted.Account) {
		a.Models, a.Settings = []string{"grok-4.7-zip", "grok-4.6", "grok-4.7"}, `"default_model": "grok-4.7-zip",`
		a.Descriptions = map[string]string{"grok-4.7-zip": "Twice\nthe price."}
	})
	m.run(0, "setup", "codex")
	m.contains(m.read(filepath.Join(m.user, ".codex", "grok.config.toml")), "model = 'grok/grok-4.7'")
	m.contains(m.read(filepath.Join(m.user, ".codex", "grok-gateway.models.json")), `"description":"Twice the price."`)
}

func TestCodexWorksOverAnotherToolsSettingsAndPastAProxy(t *testing.T) {
	m := withCodex(t, "resumable")
	var proxied atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Host == m.listen {
			proxied.Add(1)
		}
	}))
	defer proxy.Close()
	m.write(filepath.Join(m.user, ".codex", ".env"), "ALL_PROXY="+proxy.URL)
	m.write(m.codexConfigPath(), "model_catalog_json = '/gone.json'\n"+codexConfig+
		"[model_providers.grok]\nname = 'Old'\nenv_key = 'UNSET'\nwire_api = 'chat'\nsupports_websockets = true\n")
	m.run(0, "setup", "codex")
	m.equal("the errors that Codex showed", m.exec("hi").errors, "[]")
	m.contains(m.backend.Last().Text(), "gateway__apply_patch")
	m.equal("the requests that the proxy got", proxied.Load(), 0)
}

func TestSetUpAndTheDoctorNameAKeyThatCodexRejects(t *testing.T) {
	m := withCodex(t, "resumable")
	m.installCodex()
	for key, value := range map[string]string{"model_reasoning_summary": "'CANARY'", "model_instructions_file": "'/CANARY'", "profile": "'CANARY'"} {
		m.write(m.codexConfigPath(), key+" = "+value+"\n"+codexConfig)
		for _, said := range []string{m.run(1, "setup", "codex"), m.run(1, "doctor")} {
			m.contains(said, "config.toml has a value for "+key+" that Codex rejects")
			m.equal("whether the value is shown", strings.Contains(said, "CANARY"), false)
		}
	}
	m.write(m.codexConfigPath(), codexConfig)
	m.contains(m.run(0, "doctor"), "which Codex loads")
	m.equal("the model calls", len(m.backend.Requests()), 0)
}

func TestAfterUndoTheProfileStopsCodex(t *testing.T) {
	m := withCodex(t, "resumable")
	m.run(0, "setup", "codex")
	m.contains(m.run(0, "setup", "codex", "--default"), `chats with the provider "openai"`, "--undo")
	m.contains(m.run(0, "setup", "codex", "--undo"), "chats with Grok", "again")
	said, err := m.command(groktest.RealCodex(m), "exec", "--skip-git-repo-check", "-p", "grok", "hi").CombinedOutput()
	m.equal("whether Codex ran", err == nil, false)
	m.contains(string(said), "run: gateway setup codex")
}
