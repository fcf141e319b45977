package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestEnvPrintsOnlyWhatAShellCanEvaluate(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		sessions, mode string
		running        bool
	}{"down": {"", "resumable", false}, "running": {"", "resumable", true}, "named": {`"mode": "live"`, "live", false}} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "", test.sessions)
			if test.running {
				m.start()
				defer m.stop(syscall.SIGTERM)
			} else {
				defer m.run(0, "stop")
			}
			const odd = `it's $(exit 3) "odd"`
			cmd := m.gatewayCommand("env")
			cmd.Env = append(cmd.Env, "NO_PROXY="+odd)
			lines, err := cmd.Output()
			m.must(err)
			for line := range strings.Lines(string(lines)) {
				m.equal(line+" is an export", strings.HasPrefix(line, "export "), true)
			}
			out, err := m.command("/bin/sh", "-c", `eval "$1" && env`, "sh", string(lines)).Output()
			m.must(err)
			m.contains(string(out), "OPENAI_BASE_URL=http://"+m.listen+"/v1\n", "ANTHROPIC_BASE_URL=http://"+m.listen+"\n",
				"OPENAI_API_KEY="+strings.TrimSpace(m.read(filepath.Join(m.state, "token"))), "no_proxy="+odd+",127.0.0.1\n")
			m.equal("the mode", m.status().Mode, test.mode)
		})
	}
}

func TestRunPassesArgumentsAndTheExitStatusThrough(t *testing.T) {
	m := newMachine(t, "", "")
	t.Parallel()
	defer m.run(0, "stop")
	for _, agent := range []string{"pi", "qwen", "claude"} {
		standIn := filepath.Join(m.user, ".local/bin", agent)
		m.had(standIn, "#!/bin/sh\nprintf '[%s]' \"$@\"\nexit 7\n")
		m.must(os.Chmod(standIn, 0o700))
		m.contains(m.run(7, "run", agent, "--help", "--config", "two words", "--", "-x"), "[--help][--config][two words][--][-x]")
	}
	m.contains(m.run(7, "run", "qwen", "--", "-x"), "[--][-x]")
	m.contains(m.run(1, "run", "vim"), "codex, claude, opencode, pi, qwen")
	m.contains(m.run(0, "run", "--help"), "pi, qwen")
}
