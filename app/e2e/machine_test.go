package e2e

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// program is the gateway under test: GATEWAY_BIN, or else a fresh build.
var program = os.Getenv("GATEWAY_BIN")

// scratch holds each test's machine. It is outside the temporary folder, where
// Codex will not set up its helpers and its sandbox allows any write.
var scratch string

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	groktest.Isolate()
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) error {
	cache, err := os.UserCacheDir()
	if err == nil {
		err = os.MkdirAll(cache, 0o700)
	}
	if err == nil {
		scratch, err = os.MkdirTemp(cache, "gateway-e2e")
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if program == "" {
		program = filepath.Join(scratch, "gateway")
		build := exec.Command("go", "build", "-o", program, "gateway")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// A machine is one user's computer.
type machine struct {
	testing.TB
	root, user, project, state, home string
	grok, listen                     string
	sessions                         string // the members of grokSessions
	backend                          *groktest.Backend
	gateway                          *exec.Cmd
	logged                           chan string // all that the gateway printed, once it has exited
}

// newMachine sets one up with the given CLI, or the fake for "".
func newMachine(t testing.TB, grok, sessions string) *machine {
	t.Helper()
	m := &machine{TB: t, grok: grok, sessions: sessions, listen: groktest.FreeAddress()}
	var err error
	m.root, err = os.MkdirTemp(scratch, "") //nolint:usetesting // it must not be under the temporary folder
	m.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(m.root) })
	// The real programs make many files at each start, which cost less in memory.
	if _, benchmark := t.(*testing.B); grok != "" && !benchmark {
		groktest.MemoryDisk(t, m.root, 1024)
	}
	m.user, m.project = filepath.Join(m.root, "user"), filepath.Join(m.root, "shop")
	m.state = filepath.Join(m.user, "Application Support")
	m.home = filepath.Join(m.state, "grok-home")
	for _, dir := range []string{m.project, filepath.Join(m.root, "tmp"), filepath.Join(m.user, ".codex")} {
		m.must(os.MkdirAll(dir, 0o700))
	}
	if grok == "" {
		m.grok, err = groktest.Install(m.root)
		m.must(err)
	}
	m.backend, err = groktest.StartBackend("127.0.0.1:0")
	m.must(err)
	t.Cleanup(m.backend.Close)
	m.must(m.backend.Point(m.home, groktest.Habits{}))
	m.must(m.backend.SignIn(m.home))
	m.writeSettings()
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) equal(what string, got, want any) {
	m.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		m.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func (m *machine) contains(text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.Fatalf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

func (m *machine) write(path, content string) { m.must(os.WriteFile(path, []byte(content), 0o600)) }

func (m *machine) read(path string) string {
	m.Helper()
	data, err := os.ReadFile(path)
	m.must(err)
	return string(data)
}

func (m *machine) settingsPath() string { return filepath.Join(m.root, "config.json") }

func (m *machine) writeSettings() {
	m.write(m.settingsPath(), fmt.Sprintf(`{"listen": %q, "stateDirectory": %q, "providers": [{"grokPath": %q, "grokHome": %q, "grokSessions": {%s}}]}`,
		m.listen, m.state, m.grok, m.home, m.sessions))
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = m.project, []string{"HOME=" + m.user, "TMPDIR=" + filepath.Join(m.root, "tmp"), "PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
	return cmd
}

func (m *machine) gatewayCommand(args ...string) *exec.Cmd {
	return m.command(program, append([]string{"--config", m.settingsPath()}, args...)...)
}

// run runs a command that must exit with a status, and returns all it printed.
func (m *machine) run(status int, args ...string) string {
	m.Helper()
	cmd := m.gatewayCommand(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		m.Fatalf("gateway %v exited with %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), status, out)
	}
	return string(out)
}

// start returns once the gateway says that it is serving.
func (m *machine) start() {
	m.Helper()
	cmd := m.gatewayCommand("serve")
	stderr, err := cmd.StderrPipe()
	m.must(err)
	m.must(cmd.Start())
	output := bufio.NewReader(stderr)
	first, _ := output.ReadString('\n')
	logged := make(chan string, 1)
	go func() {
		rest, _ := io.ReadAll(output)
		logged <- first + string(rest)
	}()
	m.gateway, m.logged = cmd, logged
	m.Cleanup(func() {
		if m.gateway == cmd {
			m.stop(syscall.SIGTERM)
		}
	})
	m.contains(first, "serving")
}

// report is a line in which the gateway names the cause of an event.
var report = regexp.MustCompile(`(?m)^gateway: [\d:]{8} [\w' :%]+ \([a-z_]+(, xAI status \d+)?\)\n`)

// stop signals the gateway and waits for it. It must have printed nothing but reports.
func (m *machine) stop(signal syscall.Signal) (logged string) {
	m.Helper()
	cmd := m.gateway
	m.gateway = nil
	m.must(cmd.Process.Signal(signal))
	logged = <-m.logged
	if err := cmd.Wait(); err != nil && signal != syscall.SIGKILL || strings.Count(report.ReplaceAllString(logged, ""), "\n") > 1 {
		m.Errorf("the gateway ended with %v:\n%s", err, logged)
	}
	return logged
}

func (m *machine) restart(signal syscall.Signal) {
	m.stop(signal)
	m.start()
}

func (m *machine) status() control.Provider {
	m.Helper()
	var status control.Status
	m.must(json.Unmarshal([]byte(m.run(0, "status", "--json")), &status))
	return status.Providers[0]
}

// eventually polls for something that happens in another process, and so has no
// event to wait on. It backs off, since a look may start a program.
func (m *machine) eventually(what string, happened func() bool) {
	m.Helper()
	timeout := time.After(time.Minute)
	for pause := 10 * time.Millisecond; !happened(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-timeout:
			m.Fatalf("never saw %s", what)
		}
	}
}

func (m *machine) chat() *groktest.Chat {
	return groktest.NewChat("http://"+m.listen+"/v1", strings.TrimSpace(m.read(filepath.Join(m.state, "token"))))
}

func (m *machine) say(chat *groktest.Chat, tail ...groktest.Item) *groktest.Reply {
	m.Helper()
	reply, err := chat.Say(context.Background(), tail...)
	if err != nil || !reply.OK() {
		m.Fatalf("the request failed: %v, status %d, %+v", err, reply.Status, reply.Error)
	}
	return reply
}

// heard checks that the latest model call holds each text once, in this order.
func (m *machine) heard(texts ...string) {
	m.Helper()
	m.must(m.backend.Last().Once(texts...))
}

func (m *machine) neverHeard(text string) {
	m.Helper()
	m.equal("whether the model heard "+text, strings.Contains(m.backend.Last().Text(), text), false)
}

func (m *machine) filesHolding(text string) []string { return groktest.FilesHolding(m.root, text) }

var (
	user   = groktest.User
	result = groktest.Result
	text   = scripted.Text
	echo   = scripted.Use("echo", `{}`)
)
