package e2e

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// codexConfig keeps Codex from contacting anyone but the gateway.
const codexConfig = `check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
`

// withCodex is a running gateway with both real programs around it.
func withCodex(t *testing.T, mode string) *machine {
	t.Helper()
	groktest.RealCodex(t)
	m := newMachine(t, groktest.RealGrok(t), fmt.Sprintf(`"mode": %q`, mode))
	t.Parallel()
	m.write(m.codexConfigPath(), codexConfig)
	m.start()
	return m
}

func (m *machine) codexConfigPath() string { return filepath.Join(m.user, ".codex", "config.toml") }

// An outcome is what Codex made of one turn.
type outcome struct {
	thread, id, text string
	// errors has every error and warning that it showed, retries included.
	errors []string
}

// exec runs `codex exec -p grok`.
func (m *machine) exec(args ...string) (o outcome) {
	m.Helper()
	out, _ := m.command(groktest.RealCodex(m), append([]string{"exec", "--json", "--skip-git-repo-check", "-p", "grok"}, args...)...).Output()
	for line := range strings.Lines(string(out)) {
		var event struct {
			Type    string `json:"type"`
			Thread  string `json:"thread_id"`
			Message string `json:"message"`
			Item    struct {
				Type    string `json:"type"`
				Text    string `json:"text"`
				Message string `json:"message"`
			} `json:"item"`
		}
		m.must(json.Unmarshal([]byte(line), &event))
		o.thread += event.Thread
		switch {
		case event.Type == "error" || event.Item.Type == "error":
			o.errors = append(o.errors, event.Message+event.Item.Message)
		case event.Item.Type == "agent_message":
			o.text = event.Item.Text
		}
	}
	return o
}

// An appServer drives `codex app-server`, as the Codex app does.
type appServer struct {
	*machine
	conn   *acp.Conn
	events chan acp.Frame
	// decision answers Codex's requests for approval.
	decision string
}

func (m *machine) appServer() *appServer {
	m.Helper()
	m.run(0, "setup", "codex", "--default")
	cmd := m.command(groktest.RealCodex(m), "app-server")
	stdin, err := cmd.StdinPipe()
	m.must(err)
	stdout, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	m.Cleanup(func() {
		_ = stdin.Close()
		defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	a := &appServer{machine: m, conn: acp.NewConn(stdin), events: make(chan acp.Frame, 1<<14)}
	go func() { _ = a.conn.Serve(stdout, func(f acp.Frame) error { a.events <- f; return nil }) }()
	a.call("initialize", `"clientInfo":{"name":"e2e","version":"1"},"capabilities":{"experimentalApi":true}`)
	m.must(a.conn.Notify("initialized", nil))
	return a
}

// params has what we read of any result or notification.
type params struct {
	ThreadID string `json:"threadId"`
	Thread   struct {
		ID string `json:"id"`
	} `json:"thread"`
	Turn struct {
		ID string `json:"id"`
	} `json:"turn"`
	Item struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (a *appServer) call(method, members string, args ...any) (result params) {
	a.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := a.conn.Call(ctx, method, jsontext.Value("{"+fmt.Sprintf(members, args...)+"}"), &result); err != nil {
		a.Fatalf("%s: %#v", method, err)
	}
	return result
}

// A thread is one Codex conversation.
type thread struct {
	*appServer
	id   string
	turn outcome // the one in progress
}

func (a *appServer) newThread() *thread {
	return &thread{appServer: a, id: a.call("thread/start", `"cwd":%q`, a.project).Thread.ID}
}

// begin starts a turn. Options are further members of the request.
func (t *thread) begin(prompt string, options ...string) {
	t.Helper()
	options = append(options, fmt.Sprintf(`"threadId":%q,"input":[{"type":"text","text":%q}]`, t.id, prompt))
	t.turn = outcome{id: t.call("turn/start", "%s", strings.Join(options, ",")).Turn.ID}
}

// until follows the thread up to a notification.
func (t *thread) until(method string) outcome {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		var frame acp.Frame
		select {
		case frame = <-t.events:
		case <-timeout:
			t.Fatalf("Codex never sent %s; so far: %+v", method, t.turn)
		}
		var p params
		_ = json.Unmarshal(frame.Params, &p) // other notifications have other shapes
		switch {
		case frame.ID != nil:
			t.must(t.conn.Respond(frame.ID, jsontext.Value(fmt.Sprintf(`{"decision":%q}`, t.decision))))
		case p.ThreadID != t.id:
			continue
		case frame.Method == "error":
			t.turn.errors = append(t.turn.errors, p.Error.Message)
		case frame.Method == "item/completed" && p.Item.Type == "agentMessage":
			t.turn.text = p.Item.Text
		}
		if frame.Method == method {
			return t.turn
		}
	}
}

func (t *thread) wait() outcome { t.Helper(); return t.until("turn/completed") }

// succeed waits for the turn to end with no error on the way.
func (t *thread) succeed() outcome {
	t.Helper()
	t.equal("the errors that Codex showed", t.wait().errors, "[]")
	return t.turn
}

func (t *thread) ask(prompt string, options ...string) outcome {
	t.Helper()
	t.begin(prompt, options...)
	return t.succeed()
}

func (t *thread) escape() {
	t.Helper()
	t.call("turn/interrupt", `"threadId":%q,"turnId":%q`, t.id, t.turn.id)
	t.wait()
}

func (t *thread) steer(prompt string) {
	t.Helper()
	t.call("turn/steer", `"threadId":%q,"expectedTurnId":%q,"input":[{"type":"text","text":%q}]`, t.id, t.turn.id, prompt)
}

func shell(command string) scripted.Step {
	return scripted.Use("exec_command", fmt.Sprintf(`{"cmd":%q}`, command))
}
