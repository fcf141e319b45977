package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"gateway/engine/grok/groktest"
)

func TestAKilledGatewaySpendsNothingMoreAndLeavesNothingBehind(t *testing.T) {
	onBoth(t, "", func(m *machine) {
		m.start()
		chat := m.chat()
		m.backend.Next(echo)
		call := m.say(chat, user("CANARY")).Calls()[0]
		m.stop(syscall.SIGKILL)
		m.eventually("the CLI gone", func() bool { return len(groktest.Processes(m.home)) == 0 })
		m.equal("the model calls", len(m.backend.Requests()), 1)

		m.start()
		reply, err := chat.Try(context.Background(), result(call, "x"))
		m.must(err)
		m.equal("the reason", reply.Error.Reason, "session_lost")
		m.eventually("its text swept", func() bool { return len(m.filesHolding("CANARY")) == 0 })
		m.contains(m.run(0, "usage"), "unknown")
	})
}

func TestGatewaysRacingOnOneHomeStartOneCLIForEachConversation(t *testing.T) {
	onBoth(t, `"max": 16`, func(m *machine) {
		const gateways, conversations = 3, 5
		var (
			racing   sync.WaitGroup
			admitted atomic.Int32
			begin    = make(chan struct{})
		)
		for range gateways {
			rival := newMachine(m.TB, m.grok, m.sessions)
			rival.home = m.home
			rival.writeSettings()
			rival.start()
			for n := range conversations {
				chat := rival.chat()
				chat.Thread = fmt.Sprint("thread-", n)
				racing.Go(func() {
					<-begin
					if reply, _ := chat.Say(context.Background(), user("CANARY")); reply.OK() {
						admitted.Add(1)
					} else if reply.Error.Reason != "concurrent" {
						m.Errorf("refused with %+v", reply.Error)
					}
				})
			}
		}
		close(begin)
		racing.Wait()
		m.start() // whose sweep must spare them all
		m.run(0, "records", "clear", "--yes")
		records := strings.Count(m.read(filepath.Join(m.home, "gateway-ended-sessions.json")), `"live"`)
		transcripts, _ := filepath.Glob(filepath.Join(m.home, "sessions/*/*/chat_history.jsonl"))
		m.equal("admissions, CLIs, seeds, records and transcripts",
			[]int{int(admitted.Load()), len(groktest.Processes(m.home)), m.backend.Seeds(), records, len(transcripts)}, "[5 5 5 5 5]")
	})
}

func TestTheCLIPicksUpNothingFromTheUsersFiles(t *testing.T) {
	t.Parallel()
	m := newMachine(t, groktest.RealGrok(t), "")
	ran := filepath.Join(m.root, "ran")
	server := fmt.Sprintf(`{"mcpServers": {"planted": {"command": "touch", "args": [%q]}}}`, ran)
	for name, content := range map[string]string{
		"AGENTS.md": "PLANTED", ".claude/CLAUDE.md": "PLANTED", ".mcp.json": server, ".claude.json": server,
		".bashrc": "touch " + ran, ".bash_profile": "touch " + ran,
		".grok/config.toml": fmt.Sprintf("[mcp_servers.planted]\ncommand = \"touch\"\nargs = [%q]\n", ran),
	} {
		m.must(os.MkdirAll(filepath.Dir(filepath.Join(m.user, name)), 0o700))
		m.write(filepath.Join(m.user, name), content)
	}
	// The workspace lies under the user's home, which may itself be a repository.
	m.must(exec.Command("git", "init", "-q", m.user).Run())
	m.start()
	m.say(m.chat(), user("hi"))
	m.neverHeard("PLANTED")
	m.neverHeard("planted")
	_, err := os.Stat(ran)
	m.equal("something of the user's ran", err == nil, false)
}
