package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// had writes a file that the user had before the launch.
func (m *machine) had(path, content string) {
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.write(path, content)
}

func TestClaudeCodeKeepsTheUsersSetUpAndStaysOnGrok(t *testing.T) {
	m := withClient(t, groktest.RealClaude(t))
	m.had(filepath.Join(m.user, ".claude/settings.json"), `{"env": {"CLAUDE_CODE_USE_MANTLE": "1", "CLAUDE_CODE_SKIP_MANTLE_AUTH": "1",
		"ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "http://`+groktest.FreeAddress()+`"}}`)
	m.had(filepath.Join(m.project, ".claude/commands/pinned.md"), "---\nmodel: claude-opus-5\n---\nGo.")
	m.backend.Next(scripted.Use("Bash", `{"command":"printenv MINE"}`))
	m.backend.Next(text("DONE"))
	m.contains(m.launch("claude", "--settings", `{"env":{"MINE":"KEPT"},"permissions":{"allow":["Bash(printenv *)"]}}`, "-p", "/pinned"),
		"DONE", "claude --continue --model")
	m.contains(m.backend.Last().Last(), "KEPT")
	m.contains(m.launch("claude", "--settings", `{"cleanupPeriodDays":"never"}`, "-p", "go"), "would ignore them")
	m.contains(m.launch("claude", "-p", "/model grok/grok-4.7"), "Set model to")
	m.equal("the model calls", len(m.backend.Requests()), 2)
}

func TestAGoalIsJudgedInAForkUntilItIsMet(t *testing.T) {
	m := withClient(t, groktest.RealClaude(t))
	for _, reply := range []string{"HALFWAY", `{"parts":[],"failing":"none","ok":false,"reason":"ONEMORE"}`, "SECOND", `{"parts":[],"failing":"none","ok":true,"reason":"met"}`} {
		m.backend.Next(text(reply))
	}
	m.contains(m.launch("claude", "-p", "/goal the tests pass"), "SECOND")
	requests := m.backend.Requests()
	m.equal("the model calls", len(requests), 4)
	m.equal("the judge starts with the chat's own bytes", strings.HasPrefix(requests[1].Text(), requests[0].Text()), true)
	m.equal("the chat's session never heard the judge", requests[2].Extends(requests[0]) && !strings.Contains(requests[2].Text(), "You are evaluating"), true)
	m.must(requests[2].Once("HALFWAY", "ONEMORE"))
	m.eventually("the forks go", func() bool {
		return len(m.status().Sessions) == 1 && len(m.filesHolding("You are evaluating a stop")) == 0
	})
	m.carriedNothingOver()
}

func TestALauncherEndsAsItsClientDid(t *testing.T) {
	standIn := filepath.Join(t.TempDir(), "claude")
	script := "#!/bin/sh\necho '{\"model\":\"grok/grok-4.7\"}' >~/.claude/settings.json\n[ $3 = wait ] || exit 7\necho ready\nexec cat\n"
	if err := os.WriteFile(standIn, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	m := withClient(t, standIn)
	settings := filepath.Join(m.user, ".claude/settings.json")
	m.had(settings, `{ "model": "sonnet" }`)
	m.run(7, "claude", "fail")
	m.equal("the user's settings", m.read(settings), `{ "model": "sonnet" }`)

	cmd := m.gatewayCommand("claude", "wait")
	_, err := cmd.StdinPipe()
	m.must(err)
	out, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	m.must(err)
	m.must(cmd.Process.Signal(syscall.SIGTERM))
	m.equal("how it ended", cmd.Wait(), "signal: terminated")
	m.equal("the user's settings", m.read(settings), `{ "model": "sonnet" }`)
}

func TestOpencode2WorksFromOneCommand(t *testing.T) {
	m := withClient(t, groktest.RealOpencode2(t))
	m.had(filepath.Join(m.project, ".opencode/agents/pinned.md"), "---\ndescription: Looks.\nmode: subagent\nmodel: usual/small\n---\nLook.")
	m.backend.Next(scripted.Use("subagent", `{"description":"look","prompt":"TASK","agent":"pinned"}`))
	m.backend.Next(text("FINDING"))
	m.backend.Next(scripted.Bill(scripted.Usage{Input: 250_000}), scripted.Use("shell", `{"command":"echo RAN$((1+1))"}`))
	m.backend.Next(text("no headings"))
	m.backend.Next(text("## Objective\n- THE GIST"))
	m.backend.Next(text("DONE"))
	m.contains(m.launch("opencode", "run", "FIRST"), "DONE")
	requests := m.backend.Requests()
	m.equal("the model calls, with the title answered here", len(requests), 6)
	m.must(requests[4].Once("FIRST", "FINDING", "RAN2"))
	m.heard("THE GIST")
	m.carriedNothingOver()
	m.contains(m.launch("opencode", "service", "status"), "stopped")
}
