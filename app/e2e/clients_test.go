package e2e

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// withClient is a machine on which nothing is running or set up, with a client on PATH.
func withClient(t *testing.T, client string) *machine {
	t.Helper()
	m := newMachine(t, groktest.RealGrok(t), "")
	t.Parallel()
	m.must(os.MkdirAll(filepath.Join(m.user, ".local/bin"), 0o700))
	m.must(os.Symlink(client, filepath.Join(m.user, ".local/bin", filepath.Base(client))))
	t.Cleanup(func() { m.run(0, "stop") })
	return m
}

// launch runs a client through the gateway, with a proxy set that nothing may use.
func (m *machine) launch(args ...string) string {
	m.Helper()
	cmd := m.gatewayCommand(args...)
	cmd.Env = append(cmd.Env, "SHELL=/bin/bash", "PWD="+m.project, "http_proxy=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1",
		"ANTHROPIC_API_KEY=the-users-own", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "npm_config_offline=true",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (m *machine) carriedNothingOver() {
	m.Helper()
	var usage control.Usage
	m.must(json.Unmarshal([]byte(m.run(0, "usage", "--json")), &usage))
	m.equal("the histories carried over", usage.Total.CarryOvers, 0)
}

func TestClaudeCodeWorksFromOneCommand(t *testing.T) {
	m := withClient(t, groktest.RealClaude(t))
	claude := func(args ...string) string {
		return m.launch(append([]string{"claude", "--allowedTools", "Bash,Write,Agent", "-p"}, args...)...)
	}
	// Claude Code rewrites all three of these.
	m.backend.Next(scripted.Thought("hm"), text(" \n"),
		scripted.Use("Write", fmt.Sprintf(`{"file_path":%q,"content":"new  \n"}`, filepath.Join(m.project, "a.txt"))),
		scripted.Use("Bash", fmt.Sprintf(`{"timeout":"5000","command":"cd %s && echo RAN$((1+1))"}`, m.project)))
	m.backend.Next(text("DONE"))
	m.contains(claude("OPENING"), "Started the gateway", "DONE")
	m.equal("the first request is within 40 KB", len(m.backend.Requests()[0].Text()) < 37_000, true)
	row := m.status().Sessions[0]
	m.equal("its row", []string{row.Client, row.Project, row.Title}, "[Claude Code shop OPENING]")

	m.contains(m.run(0, "stop"), "Stopped")
	m.backend.Next(scripted.Use("Agent", `{"description":"look","prompt":"TASK","run_in_background":false}`))
	m.backend.Next(text("FINDING"))
	claude("--continue", "SECOND")
	m.heard("OPENING", "RAN2", "DONE", "SECOND", "FINDING")
	m.equal("the seeds", m.backend.Seeds(), 2)

	m.backend.Next(scripted.Bill(scripted.Usage{Input: 240_000}), scripted.Use("Bash", `{"command":"echo KEPT$((1+1))"}`))
	m.backend.Next(text("<summary>THE GIST</summary>"))
	claude("--continue", "THIRD")
	m.heard("THE GIST", "KEPT2")
	m.neverHeard("RAN2")
	m.carriedNothingOver()

	m.run(0, "pause")
	m.contains(claude("--continue", "FOURTH"), "The gateway is paused")
	_, err := os.Stat(filepath.Join(m.user, ".claude", "settings.json"))
	m.equal("the user's settings are untouched", os.IsNotExist(err), true)
}

func TestOpencodeWorksFromOneCommand(t *testing.T) {
	m := withClient(t, groktest.RealOpencode(t))
	m.backend.Next(scripted.Thought("hm"), scripted.Use("bash", `{"description":"x","command":"echo RAN$((1+1))"}`), scripted.Use("read", `{}`))
	m.backend.Next(text("DONE"))
	m.contains(m.launch("opencode", "run", "--agent", "plan", "FIRST"), "DONE")
	m.equal("the model calls, with the title answered here", len(m.backend.Requests()), 2)
	row := m.status().Sessions[0]
	m.equal("its row", []string{row.Client, row.Project}, "[opencode shop]")

	m.backend.Next(scripted.Bill(scripted.Usage{Input: 250_000}), scripted.Use("bash", `{"description":"x","command":"echo LAST$((1+1))"}`))
	m.backend.Next(text("THE GIST"))
	m.launch("opencode", "run", "--continue", "--agent", "build", "SECOND")
	requests := m.backend.Requests()
	m.equal("the model calls", len(requests), 5)
	m.equal("the warm session wrote the summary", requests[2].Extends(requests[1]) && requests[3].Extends(requests[2]), true)
	m.contains(requests[3].Last(), "LAST2")
	m.heard("THE GIST")
	m.carriedNothingOver()
}

func TestOneCommandStartsCodexAndAnotherHandsAChatOver(t *testing.T) {
	m := withClient(t, groktest.RealCodex(t))
	m.write(m.codexConfigPath(), codexConfig)
	m.contains(m.run(1, "handoff"), "no chat with another provider")
	m.backend.Next(text("FROM GROK"))
	m.contains(m.launch("codex", "exec", "--skip-git-repo-check", "hi"), "Started the gateway", "resumable mode", "FROM GROK")
	m.contains(m.run(2, "codex", "--no-such-flag"), "--no-such-flag")
	m.contains(m.run(1, "handoff"), "no chat with another provider")

	// A fork needs a terminal, so a stand-in shows the command.
	const id = "01a2e0ba-3eaf-7cb3-bac9-fa48d7b7ae68"
	log := filepath.Join(m.user, ".codex/sessions/2027/01/04/rollout-2027-01-04T12-00-00-"+id+".jsonl")
	m.must(os.MkdirAll(filepath.Dir(log), 0o700))
	m.write(log, fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q,"model_provider":"openai"}}`+"\n"+
		`{"payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":90000}}}}`, m.project))
	standIn := filepath.Join(m.user, ".local/bin/codex")
	m.must(os.Remove(standIn))
	m.must(os.WriteFile(standIn, []byte("#!/bin/sh\necho \"$@\"\n"), 0o700))
	m.contains(m.run(0, "handoff"), "90.0k tokens", "-p grok fork "+id)
	m.contains(m.run(0, "handoff", "--back"), "back to openai", "fork ")
	m.contains(m.run(1, "handoff", "--back", id), "is not with Grok")

	fork := m.chat()
	fork.Metadata = `{"forked_from_thread_id":"` + id + `"}`
	m.say(fork, user("EARLIER"), groktest.Message("assistant", strings.Repeat("word ", 70_000)), user("ONWARD"))
	m.heard("EARLIER", "ONWARD")
}

func TestAFailureLeavesItsCauseInServesOutputAndTheDoctorsReport(t *testing.T) {
	m := newMachine(t, "", "")
	m.start()
	m.backend.Next(scripted.Reject(426, "SECRET"))
	_, err := m.chat().Try(t.Context(), user("SECRET"))
	m.must(err)
	for _, report := range []string{m.run(0, "doctor"), m.stop(syscall.SIGTERM)} {
		m.contains(report, "(cli_outdated, xAI status 426)")
		m.equal("whether it holds content", strings.Contains(report, "SECRET"), false)
	}
}
