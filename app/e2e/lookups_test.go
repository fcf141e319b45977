package e2e

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/crash"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

func TestHelpAndVersionAnswerInBothSpellings(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.equal("--version", m.run(0, "--version"), m.run(0, "version"))
	m.equal("help", m.run(0, "help"), m.run(0, "--help"))
	m.equal("help for a command", m.run(0, "help", "sessions", "carry-over"), m.run(0, "sessions", "carry-over", "--help"))
	m.contains(m.run(0, "help", "codex"), "Its arguments go to Codex")
	m.contains(m.run(1, "help", "modles"), `did you mean "models"`)
}

func TestTheVersionFlagAfterCodexIsCodexsOwn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.installCodex()
	m.start()
	m.contains(m.run(0, "codex", "--version"), "codex-cli")
}

func TestSessionsAreListedWithOrWithoutAGateway(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", `"mode": "resumable"`)
	m.contains(m.run(0, "sessions", "list"), "no conversations")
	m.start()
	m.say(m.chat(), groktest.InFolder("/code/shop"), user("hi"))
	id := m.status().Sessions[0].ID
	m.contains(m.run(0, "sessions", "list"), id, "shop", "idle")
	m.stop(syscall.SIGTERM)
	m.contains(m.run(0, "sessions"), id, "shop", "resumable")
}

func TestModelsAreTheAccountsAndCostNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t, groktest.RealGrok(t), "")
	m.backend.Change(func(a *scripted.Account) {
		a.Models, a.Descriptions = []string{"grok-4.7", "grok-4.6"}, map[string]string{"grok-4.6": "The older one."}
	})
	m.contains(m.run(0, "models"), "grok/grok-4.7", "grok/grok-4.6", "The older one.", "(default)")
	m.start()
	var models []control.Model
	m.must(json.Unmarshal([]byte(m.run(0, "models", "--json")), &models))
	m.equal("the count, the first and whether it is a guess", []any{len(models), models[0].Name, models[0].Guessed}, "[2 grok/grok-4.7 false]")
	m.equal("the model calls", len(m.backend.Requests()), 0)
}

func TestModelsAreAGuessBeforeTheFirstSignIn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.run(0, "logout")
	m.contains(m.run(0, "models"), "grok/grok-4.7", "a guess", "gateway login")
}

func TestLogsGiveEachEventsCodesAndWords(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.contains(m.run(0, "logs"), "Nothing has been logged")
	m.start()
	m.say(m.chat(), user("CANARY"))
	m.run(0, "sessions", "end", "--idle")
	m.stop(syscall.SIGTERM)
	all := m.run(0, "logs")
	m.contains(all, "CONVERSATION", "A session started", turn.ErrEndedIdle.Title, "ended_idle")
	m.equal("whether the message is shown", strings.Contains(all, "CANARY"), false)
	m.contains(m.run(0, "logs", "--failures"), "No failure")

	log := telemetry.Open(m.state)
	log.Record(telemetry.Event{Outcome: telemetry.Failed, Failure: turn.RateLimited, Cause: "newer\x1b[0m", Upstream: 429})
	log.Record(telemetry.Event{Outcome: telemetry.Continued})
	m.contains(m.run(0, "logs", "--failures", "-n", "1"), "A request failed", "rate_limit, newer [0m, xAI status 429")
	var events []telemetry.Event
	m.must(json.Unmarshal([]byte(m.run(0, "logs", "--json", "-n", "2")), &events))
	m.equal("the last two", []any{len(events), events[0].Outcome, events[1].Outcome}, "[2 failed continued]")
	log.Record(telemetry.Event{Conversation: "0123abcd"}.Failing(turn.ErrSignedOut))
	m.contains(m.run(0, "logs", "-n", "1"), "0123abcd", turn.ErrSignedOut.Title, "gateway login")
	m.contains(m.run(1, "logs", "-n", "0"), "from 1 up")

	report := filepath.Join(m.state, crash.FileName)
	m.must(os.WriteFile(report, []byte("panic"), 0o600))
	m.contains(m.run(0, "logs"), report)
}
