package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"gateway/engine/grok/scripted"
)

// everyday runs a test with the gateway left alone, and again with it killed
// and restarted at each pause.
func everyday(t *testing.T, test func(m *machine, thread *thread, pause func())) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		t.Run(fmt.Sprint("killed=", killed), func(t *testing.T) {
			m := withCodex(t, "resumable")
			test(m, m.appServer().newThread(), func() {
				if killed {
					m.restart(syscall.SIGKILL)
				}
			})
		})
	}
}

// gate is a shell command that runs until it is opened.
type gate struct{ *machine }

func (g gate) command() scripted.Step {
	return shell("touch started; until [ -e open ]; do sleep 0.02; done")
}

func (g gate) awaitStart() {
	g.eventually("the command start", func() bool { _, err := os.Stat(filepath.Join(g.project, "started")); return err == nil })
}

func (g gate) open() { g.write(filepath.Join(g.project, "open"), "") }

func TestEscape(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		m.backend.Next(text("half"), scripted.Hang())
		thread.begin("FIRST")
		thread.until("item/agentMessage/delta")
		thread.escape()
		pause()

		m.backend.Next(gate{m}.command())
		thread.begin("SECOND")
		gate{m}.awaitStart()
		thread.escape()
		gate{m}.open()
		pause()
		thread.ask("THIRD")
		m.heard("FIRST", "SECOND", "aborted by user", "THIRD")
		m.equal("the seeds and model calls", []int{m.backend.Seeds(), len(m.backend.Requests())}, "[1 3]")
	})
}

func TestSteering(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		m.backend.Next(gate{m}.command())
		m.backend.Next(text("half"), scripted.Hang())
		thread.begin("FIRST")
		gate{m}.awaitStart()
		thread.steer("IN-TOOL")
		pause()
		gate{m}.open()
		thread.until("item/agentMessage/delta")
		thread.steer("IN-TEXT")
		thread.succeed()
		m.heard("FIRST", "Process exited", "IN-TOOL", "IN-TEXT")
		m.equal("the seeds", m.backend.Seeds(), 1)
	})
}

func TestAnsweringNoToAnApproval(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		thread.decision = "cancel"
		m.backend.Next(scripted.Use("exec_command", `{"cmd":"touch x","sandbox_permissions":"require_escalated","justification":"May I?"}`))
		thread.ask("FIRST", `"approvalPolicy":"on-request"`, `"sandboxPolicy":{"type":"readOnly"}`)
		pause()
		thread.ask("SECOND", `"approvalPolicy":"never"`, `"sandboxPolicy":{"type":"dangerFullAccess"}`)
		m.heard("FIRST", "<turn_aborted>", "SECOND")
		m.equal("the seeds and model calls", []int{m.backend.Seeds(), len(m.backend.Requests())}, "[1 2]")
	})
}

func TestCompaction(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		m.backend.Next(shell("echo BULK$((1+1))"), scripted.Bill(scripted.Usage{Input: 240_000}))
		m.backend.Next(text("AUTOMATIC"))
		m.backend.Next(text("ANSWER"))
		thread.ask("FIRST")
		m.heard("FIRST", "AUTOMATIC")
		m.neverHeard("BULK2")

		pause()
		m.backend.Next(text("MANUAL"))
		thread.call("thread/compact/start", `"threadId":%q`, thread.id)
		thread.succeed()
		m.heard("ANSWER")
		pause()
		thread.ask("SECOND")
		m.heard("FIRST", "MANUAL", "SECOND")
		m.neverHeard("ANSWER")
		m.equal("the seeds and sessions", []int{m.backend.Seeds(), len(m.status().Sessions)}, "[3 1]")
	})
}

func TestAFullContext(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		thread.ask("FIRST")
		m.backend.Next(shell("echo BULK$((1+1))"))
		m.backend.NextFunc(func(*scripted.Request) []scripted.Step {
			m.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
				switch {
				case strings.Contains(r.Text(), "BULK2"):
					return []scripted.Step{scripted.Overflow()}
				case strings.Contains(r.Text(), "SUMMARY"):
					return []scripted.Step{text("ANSWER")}
				default:
					return []scripted.Step{text("SUMMARY")}
				}
			})
			return []scripted.Step{scripted.Overflow()}
		})
		thread.ask("SECOND") // Codex compacts, and goes on in the same turn
		pause()
		thread.ask("THIRD")
		m.heard("FIRST", "SECOND", "SUMMARY", "ANSWER", "THIRD")
	})
}

func TestEditingForkingAndChangingTheModel(t *testing.T) {
	everyday(t, func(m *machine, parent *thread, pause func()) {
		parent.ask("FIRST")
		parent.call("thread/revert", `"threadId":%q,"beforeTurnId":%q`, parent.id, parent.ask("MISTAKE").id)
		pause()
		parent.ask("SECOND", `"effort":"low"`, `"model":"grok/grok-4.7-fast"`)
		m.neverHeard("MISTAKE")
		m.equal("the model and effort", []string{m.backend.Last().Model, m.backend.Last().Reasoning.Effort}, "[grok-4.7-fast low]")

		pause()
		fork := &thread{appServer: parent.appServer, id: parent.call("thread/fork", `"threadId":%q`, parent.id).Thread.ID}
		fork.ask("FORKED")
		m.heard("FIRST", "SECOND", "FORKED")
		parent.ask("THIRD")
		m.neverHeard("FORKED")
		m.equal("the cache keys and model calls", []int{m.backend.Seeds(), len(m.backend.Requests())}, "[1 5]")
	})
}

func TestReviewAndPlanMode(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		thread.ask("FIRST")
		m.backend.Next(text("FINDINGS"))
		thread.call("review/start", `"threadId":%q,"target":{"type":"custom","instructions":"look"}`, thread.id)
		thread.succeed()
		pause()
		thread.ask("SECOND", `"collaborationMode":{"mode":"plan","settings":{"model":"grok/grok-4.7","reasoning_effort":"medium"}}`)
		m.heard("FIRST", "<user_action>", "<earlier_reply>\nFINDINGS", "SECOND")
		m.contains(m.backend.Last().Text(), "<collaboration_mode>")
		m.equal("the seeds, of which the review has its own", m.backend.Seeds(), 2)
	})
}

func TestASubAgentWithItsParentsContext(t *testing.T) {
	everyday(t, func(m *machine, thread *thread, pause func()) {
		m.backend.Next(shell("echo EARLY$((1+1))"))
		m.backend.Next(text("ANSWER"))
		thread.ask("FIRST")
		pause()

		var (
			child  atomic.Pointer[scripted.Request]
			parent = m.backend.Last().Session
		)
		m.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
			switch {
			case r.Session != parent:
				child.Store(r)
				return []scripted.Step{text("CHILD-DONE")}
			case strings.Contains(r.Text(), "CHILD-DONE"):
				return []scripted.Step{text("done")}
			case strings.Contains(r.Text(), "agent_id\":"):
				return []scripted.Step{shell(fmt.Sprint("sleep 0.2 # ", len(r.Input)))}
			default:
				return []scripted.Step{scripted.Use("spawn_agent", `{"message":"TASK","fork_context":true}`)}
			}
		})
		m.equal("the answer", thread.ask("SECOND").text, "done")
		m.heard("FIRST", "SECOND", "<subagent_notification>")
		for _, mark := range []string{"FIRST", "SECOND", "TASK"} {
			m.equal("the times that the child heard "+mark, strings.Count(child.Load().Text(), mark), 1)
		}
		m.equal("the seeds", m.backend.Seeds(), 2)
	})
}

func TestAnMCPServerThatIsReadyLate(t *testing.T) {
	m := withCodex(t, "resumable")
	server := filepath.Join(m.root, "server.sh")
	m.write(server, `until [ -e `+m.project+`/started ]; do sleep 0.02; done
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"zoo","version":"1"}' ;;
	*tools/list*) result='"tools":[{"name":"count","description":"Counts zebras.","inputSchema":{"type":"object"}}]'; touch `+m.project+`/open ;;
	*tools/call*) result='"content":[{"type":"text","text":"SEVEN"}]' ;;
	*) result= ;;
	esac
	[ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{$result}}"
done`)
	m.write(m.codexConfigPath(), codexConfig+fmt.Sprintf("[mcp_servers.zoo]\ncommand = \"sh\"\nargs = [%q]\nstartup_timeout_sec = 60\n", server))
	thread := m.appServer().newThread()
	m.backend.Next(gate{m}.command())
	thread.ask("FIRST")
	m.neverHeard("Counts zebras.")

	m.backend.NextFunc(func(r *scripted.Request) []scripted.Step {
		listing, _, _ := strings.Cut(r.Last(), "\nCounts zebras.")
		return []scripted.Step{scripted.Use(listing[strings.LastIndex(listing, "gateway__")+len("gateway__"):], `{}`)}
	})
	thread.ask("SECOND")
	m.heard("FIRST", "Counts zebras.", "SECOND", "SEVEN")
	m.equal("the prefix is intact", m.backend.Last().Extends(m.backend.Requests()[0]), true)
}

func TestAGatewayKilledWhileTheModelThinks(t *testing.T) {
	m := withCodex(t, "resumable")
	thread, thinking := m.appServer().newThread(), make(chan struct{})
	m.backend.Next(shell("echo RAN$((1+1))"))
	m.backend.Next(scripted.Do(func() { close(thinking) }), scripted.Hang())
	m.backend.Next(text("done"))
	thread.begin("FIRST")
	<-thinking
	m.restart(syscall.SIGKILL)
	m.equal("the answer after Codex's own retry", thread.wait().text, "done")
	m.heard("FIRST", "RAN2")
	m.equal("the seeds", m.backend.Seeds(), 1)
}
