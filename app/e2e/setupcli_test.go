package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/grok"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// install puts a shell script where installers put programs.
func (m *machine) install(name, script string) {
	m.installAt(filepath.Join(m.user, ".local", "bin", name), script)
}

func (m *machine) installAt(path, script string) {
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700))
}

func TestSetUpCLIInstallsTheTestedReleaseOrTheLatest(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	asked := filepath.Join(m.root, "asked")
	npm := filepath.Join(m.root, "npm")
	m.must(os.WriteFile(npm, fmt.Appendf(nil, `#!/bin/sh
echo "$*" >%q; bin=node_modules/@xai-official/grok-any/bin; mkdir -p $bin; cp %q $bin/grok`, asked, m.grok), 0o700))
	setUp := func(status int, args ...string) string {
		cmd := m.gatewayCommand(append([]string{"setup", "cli"}, args...)...)
		cmd.Env = append(cmd.Env, "PATH="+m.root+":/usr/bin:/bin")
		out, _ := cmd.CombinedOutput()
		m.equal(string(out), cmd.ProcessState.ExitCode(), status)
		return string(out)
	}
	m.contains(setUp(1), "which comes first", "grokPath")

	m.grok = ""
	m.writeSettings()
	m.contains(setUp(0), "Installed the Grok CLI "+grok.TestedVersion)
	m.contains(m.read(asked), "@xai-official/grok@"+grok.TestedVersion)
	m.contains(setUp(0, "--latest"), "Installed the latest")
	m.equal("what it does with a CLI there", setUp(0, "--if-missing"), "")
	m.contains(m.read(asked), "@xai-official/grok@latest")

	m.start()
	m.equal("the CLI in use", m.status().CLI.Path, filepath.Join(m.state, "cli", "grok"))
	m.backend.Next(scripted.Reject(426, "THEIRS"))
	reply, _ := m.chat().Try(t.Context(), groktest.User("hi"))
	m.contains(reply.Error.Message, "gateway setup cli --latest")
}

func TestTheDoctorNeedsNoCodex(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.install("opencode", "echo 1.2.3")
	if report := m.run(0, "doctor"); strings.Contains(report, "Codex") {
		t.Error(report)
	}
}

func TestCodexIsFoundInTheDesktopApp(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"ChatGPT.app/Contents/Resources/codex-cli/bin", "ChatGPT.app/Contents/Resources", "Codex.app/Contents/Resources"} {
		m := newMachine(t, "", "")
		m.installAt(filepath.Join(m.user, "Applications", dir, "codex"), "echo codex-cli 0.1.2")
		m.contains(m.run(1, "doctor"), "Codex version: 0.1.2, at ~/Applications/"+dir, "FAIL  Codex: not set up")
	}
}

func TestTheDoctorNamesEachClientsVersion(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.run(0, "setup", "codex")
	m.install("codex", "exit 1")
	m.contains(m.run(1, "doctor"), "FAIL  Codex version")
	m.install("codex", "echo codex-cli 0.1.2")
	m.install("claude", "echo '3.4.5 (Claude Code)'")
	m.contains(m.run(0, "doctor", "--self-test"), "Codex version: 0.1.2", "Claude Code version: 3.4.5", "Self-test: ")
}
