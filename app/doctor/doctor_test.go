package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gateway/app/clients"
	"gateway/app/clients/codexsetup"
	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/records/ended"
	"gateway/engine/server"
	"gateway/engine/turn"
)

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// healthy makes a scratch home the working folder, with a signed-in fake CLI, a stand-in
// for each client, and a Codex that is set up. It returns the status of its gateway.
func healthy(t *testing.T) control.Status {
	home, address := t.TempDir(), groktest.FreeAddress()
	bin, state, grokHome := filepath.Join(home, "bin"), filepath.Join(home, "state"), filepath.Join(home, "state", "grok-home")
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin)
	must(t, os.MkdirAll(grokHome, 0o700))
	must(t, os.Mkdir(bin, 0o700))
	for _, name := range []string{"codex", "claude", "opencode", "pi", "qwen"} {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+name+" 1.2.3\n"), 0o700))
	}
	cli, err := groktest.Install(bin)
	must(t, err)
	backend, err := groktest.StartBackend("127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { backend.Close() })
	must(t, backend.Point(grokHome, groktest.Habits{}))
	must(t, backend.SignIn(grokHome))

	status := control.Status{SettingsPath: filepath.Join(home, "config.json"), Endpoint: "http://" + address + "/v1"}
	must(t, os.WriteFile(status.SettingsPath, fmt.Appendf(nil,
		`{"listen": %q, "stateDirectory": "state", "providers": [{"id": "grok", "type": "grok-subscription", "grokPath": %q}]}`, address, cli), 0o600))
	token, err := server.Token(t.Context(), state)
	must(t, err)
	_, err = codexsetup.Open(state).Install(t.Context(), filepath.Join(home, ".codex"), false,
		codexsetup.Target{Endpoint: status.Endpoint, Token: token, Models: []turn.Model{{ID: "m"}}, Catalog: []byte("{}")})
	must(t, err)
	return status
}

func TestAHealthySetUpPassesEveryCheckAndHidesTheHome(t *testing.T) {
	var names []string
	for _, f := range Examine(t.Context(), healthy(t)).Findings {
		names = append(names, f.Name)
		if f.Verdict != control.Passed || strings.Contains(f.Detail, os.Getenv("HOME")) {
			t.Errorf("got %+v", f)
		}
	}
	want := "Settings, Grok home, Ended records, Grok CLI, Sign-in, Session, Extensions, State folder, Port, Codex version, Claude Code version, opencode version, " +
		"pi version, Qwen Code version, Codex"
	if got := strings.Join(names, ", "); got != want {
		t.Errorf("checked %s, want %s", got, want)
	}
}

func removeClients(t *testing.T) error {
	for _, path := range []string{"bin/codex", "bin/claude", "bin/opencode", "bin/pi", "bin/qwen", "state/codex-setup.json"} {
		must(t, os.Remove(path))
	}
	if codexsetup.FindCodex() != "" || slices.ContainsFunc(clients.All, func(c clients.Client) bool { return c.Find() != "" }) {
		t.Skip("a real client is installed in a system folder, where doctor would find it")
	}
	return nil
}

func TestOneFaultGivesOneFindingThatSaysWhatToDo(t *testing.T) {
	type damage = func(*testing.T) error
	write := func(path string) damage {
		return func(*testing.T) error { return os.WriteFile(path, []byte("{{"), 0o600) }
	}
	loosen := func(path string) damage { return func(*testing.T) error { return os.Chmod(path, 0o750) } }
	remove := func(path string) damage { return func(*testing.T) error { return os.Remove(path) } }
	for name, test := range map[string]struct {
		damage        damage
		verdict       control.Verdict
		check, detail string
		remedy        turn.Action
	}{
		"no clients":         {removeClients, control.Caution, "Clients", "no Codex, Claude Code, opencode, pi or Qwen Code", ""},
		"Codex not set up":   {remove("state/codex-setup.json"), control.Failed, "Codex", "not set up", control.RemedySetUpCodex},
		"broken settings":    {write("config.json"), control.Failed, "Settings", "~/config.json is not valid JSON", ""},
		"damaged records":    {write("state/grok-home/" + ended.FileName), control.Failed, "Ended records", "cannot be understood", turn.ClearRecords},
		"loose state folder": {loosen("state"), control.Failed, "State folder", "~/state is open", ""},
		"loose token":        {loosen("state/token"), control.Failed, "State folder", "~/state/token is open", ""},
		"loose credential":   {loosen("state/grok-home/auth.json"), control.Failed, "Grok home", "auth.json is open", ""},
	} {
		t.Run(name, func(t *testing.T) {
			status := healthy(t)
			must(t, test.damage(t))
			found := slices.DeleteFunc(Examine(t.Context(), status).Findings, func(f control.Finding) bool { return f.Verdict == control.Passed })
			if len(found) != 1 {
				t.Fatalf("got %+v", found)
			}
			f := found[0]
			if f.Name != test.check || f.Verdict != test.verdict || !strings.Contains(f.Detail, test.detail) || f.Remedy.Action != test.remedy || f.Fix == "" && test.remedy == "" {
				t.Errorf("got %+v", f)
			}
		})
	}
}
