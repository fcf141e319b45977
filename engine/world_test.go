package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"gateway/app/clients"
	"gateway/engine"
	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/server"
)

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	groktest.Isolate()
	debug.SetGCPercent(400) // the heap is small, so by default it is collected all the time
	goleak.VerifyTestMain(m, goleak.Cleanup(os.Exit), goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

// A world is one user's machine: a back end, a Grok home and a gateway.
type world struct {
	tester
	setup
	root, state, home string
	backend           *groktest.Backend
	gateway           *engine.Engine
	hub               *control.Hub
	listen            string
	opened            chan string // the links given to the browser
}

// setup says how a world differs from the usual.
type setup struct {
	grok     string // the fake when empty
	habits   groktest.Habits
	sessions string // the members of grokSessions
	provider string // further members of the provider, each followed by a comma
	savings  string
	address  string // of the back end
	before   func(*world)
}

var (
	resumable    = setup{sessions: `"mode": "resumable"`}
	neverUnasked = setup{sessions: `"mode": "resumable", "carryOverTokens": 0`}
)

// onBoth runs a test against the fake CLI, and against the real one if it is there.
func onBoth(t *testing.T, s setup, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	t.Run("fake", func(t *testing.T) { test(t, newWorld(t, s)) })
	t.Run("real", func(t *testing.T) {
		s.grok = groktest.RealGrok(t)
		test(t, newWorld(t, s))
	})
}

func onFake(t *testing.T, s setup) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, s)
}

func onReal(t *testing.T, s setup) *world {
	t.Helper()
	s.grok = groktest.RealGrok(t)
	return onFake(t, s)
}

func newWorld(t tester, s setup) *world {
	t.Helper()
	w := &world{tester: t, setup: s, opened: make(chan string, 8)}
	var err error
	w.root, err = os.MkdirTemp("", "world")
	w.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(w.root) })
	w.state = filepath.Join(w.root, "Application Support")
	w.home = filepath.Join(w.state, "grok-home")
	if w.grok == "" {
		w.grok, err = groktest.Install(w.root)
		w.must(err)
	} else { // the real CLI makes many files at each start, which cost less in memory
		groktest.MemoryDisk(t, w.root, 1024)
	}
	if w.address == "" {
		w.address = "127.0.0.1:0"
	}
	w.backend, err = groktest.StartBackend(w.address)
	w.must(err)
	t.Cleanup(w.backend.Close)
	w.must(w.backend.Point(w.home, w.habits))
	w.must(w.backend.SignIn(w.home))
	w.listen = groktest.FreeAddress()
	w.writeSettings()
	if s.before != nil {
		s.before(w)
	}
	w.start()
	t.Cleanup(func() { w.gateway.Close() })
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) settingsPath() string { return filepath.Join(w.root, "config.json") }

func (w *world) writeSettings() {
	w.must(os.WriteFile(w.settingsPath(), fmt.Appendf(nil,
		`{"listen": %q, "stateDirectory": %q, "savings": {%s}, "providers": [{%s "grokPath": %q, "grokSessions": {%s}}]}`,
		w.listen, w.state, w.savings, w.provider, w.grok, w.sessions), 0o600))
}

func (w *world) start() {
	w.Helper()
	var gateway *engine.Engine
	w.hub = control.NewHub(func() control.Status { return gateway.Status() })
	gateway = engine.New(engine.Options{
		Dialects:     clients.Dialects(),
		SettingsPath: w.settingsPath(), Changed: w.hub.Changed, Offered: func() {}, Noticed: func(control.Notice) {},
		OpenBrowser: func(url string) { w.opened <- url },
	})
	gateway.Register(w.hub)
	http.DefaultClient.CloseIdleConnections() // those to an earlier gateway
	awaitFree(w.listen)
	w.gateway = gateway
	w.must(gateway.Start())
}

func (w *world) restart() {
	w.Helper()
	w.gateway.Close()
	w.start()
}

func (w *world) chat() *groktest.Chat {
	token, err := server.Token(w.Context(), w.state)
	w.must(err)
	return groktest.NewChat(w.gateway.Endpoint(), token)
}

// say takes a step that must succeed.
func (w *world) say(chat *groktest.Chat, tail ...groktest.Item) *groktest.Reply {
	w.Helper()
	reply, err := chat.Say(w.Context(), tail...)
	if err != nil || !reply.OK() {
		w.Fatalf("the request failed: %v, status %d, %s, %+v", err, reply.Status, reply.End, reply.Error)
	}
	return reply
}

// begin sends a request that is answered later.
func (w *world) begin(chat *groktest.Chat, tail ...groktest.Item) <-chan *groktest.Reply {
	answered := make(chan *groktest.Reply, 1)
	go func() {
		reply, _ := chat.Say(w.Context(), tail...) // the reply shows any failure
		answered <- reply
	}()
	return answered
}

func (w *world) carriedOver(want int) {
	w.Helper()
	w.equal("the histories carried over", ask(w, control.GetUsage, control.UsageQuery{}).Total.CarryOvers, want)
}

// try sends a request and keeps none of it.
func (w *world) try(chat *groktest.Chat, tail ...groktest.Item) *groktest.Reply {
	w.Helper()
	reply, err := chat.Try(w.Context(), tail...)
	w.must(err)
	return reply
}

// fails checks a request's status and code.
func (w *world) fails(status int, code string, chat *groktest.Chat, tail ...groktest.Item) groktest.ReplyError {
	w.Helper()
	reply := w.try(chat, tail...)
	if reply.Status != status || reply.Error.Code != code {
		w.Fatalf("got %d %+v, want %d %s", reply.Status, reply.Error, status, code)
	}
	return reply.Error
}

// refused checks that a request is refused, and that no model call came of it.
func (w *world) refused(reason string, chat *groktest.Chat, tail ...groktest.Item) groktest.ReplyError {
	w.Helper()
	before := len(w.backend.Requests())
	failure := w.fails(http.StatusBadRequest, "session_continuity_unavailable", chat, tail...)
	if failure.Reason != reason || len(w.backend.Requests()) != before {
		w.Fatalf("got %s after %d model calls, want %s after none", failure.Reason, len(w.backend.Requests())-before, reason)
	}
	return failure
}

// interrupt sends a request whose reply is these steps and then silence, and
// hangs up there. The history keeps the tail, as Codex's does.
func (w *world) interrupt(chat *groktest.Chat, steps []scripted.Step, tail ...groktest.Item) {
	w.Helper()
	ctx, hangUp := context.WithCancel(w.Context())
	defer hangUp()
	if len(steps) == 0 {
		steps = append(steps, scripted.Do(hangUp))
	}
	chat.OnDelta = func(string) { hangUp() }
	w.backend.Next(append(steps, scripted.Hang())...)
	if reply, _ := chat.Say(ctx, tail...); ctx.Err() == nil {
		w.Fatalf("the request ended by itself: %d %+v", reply.Status, reply.Error)
	}
	chat.OnDelta = nil
}

// await returns the first status of the provider that passes a test.
func (w *world) await(what string, done func(control.Provider) bool) control.Provider {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	var last control.Provider
	met := false
	_ = w.hub.Watch(ctx, func(status control.Status) {
		if !met {
			last = status.Providers[0]
		}
		met = met || done(last)
		if met {
			cancel()
		}
	})
	if !met {
		w.Fatalf("never saw %s; the status is %+v", what, last)
	}
	return last
}

func (w *world) awaitSessions(n int) {
	w.Helper()
	w.await(fmt.Sprint(n, " sessions"), func(p control.Provider) bool { return len(p.Sessions) == n })
}

func (w *world) status() control.Provider { return w.gateway.Status().Providers[0] }

func ask[In, Out any](w *world, op control.Op[In, Out], in In) Out {
	w.Helper()
	out, err := op.Call(w.Context(), w.hub, in)
	w.must(err)
	return out
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func (w *world) modelCalls(want int) {
	w.Helper()
	w.equal("the number of model calls", len(w.backend.Requests()), want)
}

// heard checks that the latest model call holds each text once, in this order.
func (w *world) heard(texts ...string) {
	w.Helper()
	w.must(w.backend.Last().Once(texts...))
}

func (w *world) neverHeard(texts ...string) {
	w.Helper()
	for _, text := range texts {
		if all := w.backend.Last().Text(); strings.Contains(all, text) {
			w.Fatalf("the model must not hear %q, but heard:\n%.6000s", text, all)
		}
	}
}

// cached checks that each model call extends the one before.
func (w *world) cached() {
	w.Helper()
	requests := w.backend.Requests()
	for i := 1; i < len(requests); i++ {
		if !requests[i].Extends(requests[i-1]) {
			w.Fatalf("model call %d does not extend the one before:\n%s\n--- came after ---\n%s", i, requests[i].Text(), requests[i-1].Text())
		}
	}
}

func (w *world) filesHolding(text string) []string { return groktest.FilesHolding(w.root, text) }

func (w *world) killCLIs() {
	for _, pid := range groktest.Processes(w.home) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// awaitFree reports whether a closed listener's address comes free. A child
// that another test is just starting holds a copy of it until it execs.
func awaitFree(address string) bool {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); runtime.Gosched() {
		conn, err := net.Dial("tcp", address)
		if errors.Is(err, syscall.ECONNREFUSED) {
			return true
		} else if err == nil {
			_ = conn.Close()
		}
	}
	return false
}

// Shorthands for scripts and histories.
var (
	user   = groktest.User
	result = groktest.Result
	text   = scripted.Text
	echo   = scripted.Use("echo", `{}`)
)

func steps(steps ...scripted.Step) []scripted.Step { return steps }
