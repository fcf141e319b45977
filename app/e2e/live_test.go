package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gateway/engine/grok/scripted"
)

func TestCodexReadsRunsAndPatches(t *testing.T) {
	m := withCodex(t, "live")
	m.run(0, "setup", "codex")
	file := filepath.Join(m.project, "a.txt")
	m.write(file, "héllo\n")
	m.backend.Next(scripted.Thought("look first"), shell("cat a.txt"), shell("echo RAN$((1+1))"))
	m.backend.Next(scripted.Use("apply_patch", `{"input":"*** Begin Patch ***\n*** Update File: a.txt\n@@\n-héllo\n+world\n*** End Patch ***"}`))
	m.backend.Next(text("all "), text("done"))
	first := m.exec("change the greeting")
	m.equal("the outcome", []any{first.text, first.errors, m.read(file)}, "[all done [] world\n]")
	m.contains(m.backend.Last().Text(), "*** Begin Patch", "héllo", "RAN2")
	m.equal("the project", m.status().Sessions[0].Project, "shop")

	m.equal("the second turn", m.exec("resume", first.thread, "AGAIN").text, "ok")
	requests := m.backend.Requests()
	m.equal("the model calls, and whether they share a prefix", []any{len(requests), requests[3].Extends(requests[0])}, "[4 true]")
}

func TestCodexPollsACommandWhoseSessionGrokWritesAsAFloat(t *testing.T) {
	m := withCodex(t, "live")
	m.run(0, "setup", "codex")
	m.backend.Next(scripted.Use("exec_command", `{"cmd":"read line; echo GOT-$line","tty":true,"yield_time_ms":250.0}`))
	m.backend.NextFunc(func(r *scripted.Request) []scripted.Step {
		session := regexp.MustCompile(`session ID (\d+)`).FindStringSubmatch(r.LastResult())[1]
		return []scripted.Step{scripted.Use("write_stdin", fmt.Sprintf(`{"session_id":%s.0,"chars":"it\n","yield_time_ms":20000}`, session))}
	})
	m.equal("the errors", m.exec("run it").errors, "[]")
	m.contains(m.backend.Last().Text(), "<command_sessions>", "GOT-it")
}

func TestTypingInLiveModeWaitsForTheReply(t *testing.T) {
	m := withCodex(t, "live")
	thread, typed := m.appServer().newThread(), make(chan struct{})
	m.backend.Next(text("half"), scripted.Wait(typed), text("way"))
	thread.begin("FIRST")
	thread.until("item/agentMessage/delta")
	thread.steer("SECOND")
	close(typed)
	thread.succeed()
	m.heard("FIRST", "halfway", "SECOND")
}

func TestWhatCodexShowsForEachFailure(t *testing.T) {
	for name, test := range map[string]struct {
		reply      []scripted.Step
		shown      string
		modelCalls int
	}{
		"a server error":  {[]scripted.Step{scripted.Reject(500, "THEIRS")}, "Grok could not answer just now", 5},
		"a broken stream": {[]scripted.Step{text("half"), scripted.Drop()}, "Grok could not answer just now", 5},
		"a rate limit":    {[]scripted.Step{scripted.Reject(429, "THEIRS")}, "429 Too Many Requests", 1},
		"no allowance":    {[]scripted.Step{scripted.Reject(402, "THEIRS")}, "Check your Grok subscription, run `gateway handoff --back`", 1},
		"a full context":  {[]scripted.Step{scripted.Overflow()}, "context window", 1},
		"a lost sign-in":  {[]scripted.Step{scripted.Reject(401, "THEIRS")}, "gateway login", 1},
	} {
		t.Run(name, func(t *testing.T) {
			m := withCodex(t, "live")
			m.run(0, "setup", "codex")
			m.backend.Change(func(a *scripted.Account) { a.Revoked = true })
			m.backend.Otherwise(func(*scripted.Request) []scripted.Step { return test.reply })
			shown := m.exec("QUESTION").errors
			t.Log(shown[len(shown)-1])
			m.contains(shown[len(shown)-1], test.shown)
			m.equal("provider text was shown", strings.Contains(fmt.Sprint(shown), "THEIRS"), false)
			m.equal("the model calls", len(m.backend.Requests()), test.modelCalls)
			m.heard("QUESTION")
		})
	}
}

func TestCodexShowsARefusalsSentenceAndDoesNotRetry(t *testing.T) {
	m := withCodex(t, "live")
	m.run(0, "setup", "codex")
	thread := m.exec("hi").thread
	m.run(0, "sessions", "end", "--idle")
	shown := m.exec("resume", thread, "more").errors
	m.equal("the number of errors", len(shown), 1)
	m.contains(shown[0], "This conversation's session was closed", "--resumable")
	m.equal("whether it is raw JSON", strings.Contains(shown[0], "{"), false)
}

func TestAnEffortMeantForAnotherProviderDoesNotFailEveryRequest(t *testing.T) {
	m := withCodex(t, "live")
	m.write(m.codexConfigPath(), "model = \"gpt-6\"\nmodel_reasoning_effort = \"xhigh\"\n"+codexConfig)
	m.run(0, "setup", "codex")
	m.equal("the errors", m.exec("hi").errors, "[]")
	m.equal("the effort", m.backend.Last().Reasoning.Effort, "high")
}
