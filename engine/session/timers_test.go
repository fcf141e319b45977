package session_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/crash"
	"gateway/engine/records/ended"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/savings/budget"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// The rest of this package is tested through whole requests, in package engine.
// The timers are here because the settings file cannot make them this short.

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const short, long = time.Millisecond, time.Hour

type rig struct {
	*session.Registry
	dir     string
	cli     grok.CLI
	backend *groktest.Backend
	endings chan turn.Reason
}

func newRig(t *testing.T) *rig {
	r := &rig{dir: t.TempDir(), backend: must(groktest.StartBackend("127.0.0.1:0")), endings: make(chan turn.Reason, 8)}
	t.Cleanup(r.backend.Close)
	home := filepath.Join(r.dir, "home")
	r.cli = grok.CLI{Path: must(groktest.Install(r.dir)), Home: grok.Home(home)}
	must(0, r.backend.Point(home, groktest.Habits{}))
	must(0, r.backend.SignIn(home))
	r.Registry = session.NewRegistry(session.Options{
		Home: r.cli.Home, Store: ended.Open("grok", home), Telemetry: telemetry.Open(r.dir), Budget: budget.New(), Book: func(ledger.Entry) {},
		Changed: func() {}, Ended: func(_ session.View, why *turn.Failure) { r.endings <- why.Reason },
	})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) ask(t *testing.T) error { return r.askIn(t, "c") }

func (r *rig) askIn(t *testing.T, conversation string) error {
	return r.Respond(t.Context(), hello(conversation), turn.Model{ID: "grok-4.7"}, turn.NewReply())
}

func hello(conversation string) *turn.Request {
	return &turn.Request{
		Conversation: conversation, History: turn.HistoryOf(turn.Message(turn.User, "hi")),
		Tools: turn.Known([]turn.Tool{{Name: "echo"}}),
	}
}

func TestAFrozenCLIDoesNotHoldItsSlotForEver(t *testing.T) {
	r := newRig(t)
	r.Configure(r.cli, session.Settings{Max: 1, Silence: 20 * short, Idle: long, ToolWait: long})
	r.backend.Next(scripted.Hang())
	if refusal := turn.AsFailure(r.ask(t), turn.ErrTemporary); refusal.Reason != turn.SessionDead || len(r.Views()) > 0 {
		t.Errorf("got %v, with %d sessions left", refusal, len(r.Views()))
	}
}

func TestAnAbandonedToolCallGivesItsSlotToANewcomer(t *testing.T) {
	r := newRig(t)
	settings := session.Settings{Rules: continuity.Resumable, Max: 1, Silence: long, Idle: long, ToolWait: long, Abandoned: long}
	r.Configure(r.cli, settings)
	r.backend.Next(scripted.Use("echo", `{}`))
	must(0, r.ask(t))
	if refusal := turn.AsFailure(r.askIn(t, "newcomer"), turn.ErrTemporary); refusal.Reason != turn.Capacity {
		t.Fatalf("while the tool may be running: %v", refusal)
	}
	settings.Abandoned = 0
	r.Configure(r.cli, settings)
	if err := r.askIn(t, "newcomer"); err != nil || len(r.Saved()) != 1 {
		t.Errorf("got %v, with %d parked", err, len(r.Saved()))
	}
	<-r.endings
}

func TestEachTimerClosesASessionInItsOwnStateOnly(t *testing.T) {
	for _, test := range []struct {
		reply      scripted.Step
		idle, wait time.Duration // the timer that must not apply is the short one
		want       turn.Reason
	}{
		{scripted.Text("done"), long, short, turn.ClosedIdle},
		{scripted.Use("echo", `{}`), short, long, turn.ToolWaitExpired},
	} {
		t.Run(string(test.want), func(t *testing.T) {
			r := newRig(t)
			r.Configure(r.cli, session.Settings{Max: 1, Silence: long, Idle: test.idle, ToolWait: test.wait})
			r.backend.Next(scripted.Pause(20*short), test.reply) // no timer runs while it thinks
			must(0, r.ask(t))
			if left := time.Until(r.Views()[0].ClosesAt); left < long/2 {
				t.Fatalf("the session closes in %s", left)
			}

			r.Configure(r.cli, session.Settings{Max: 1, Silence: long, Idle: test.wait, ToolWait: test.idle})
			if reason := <-r.endings; reason != test.want {
				t.Errorf("it ended as %s", reason)
			}
			if refusal := turn.AsFailure(r.ask(t), turn.ErrTemporary); refusal.Reason != test.want {
				t.Errorf("the first request again: %v", refusal)
			}
			log := string(must(os.ReadFile(filepath.Join(r.dir, telemetry.FileName))))
			for _, event := range []string{`"spawned"`, `"reaped","missReason":"` + string(test.want), `"refused"`} {
				if strings.Count(log, `"outcome":`+event) != 1 {
					t.Errorf("the telemetry needs one %s:\n%s", event, log)
				}
			}
		})
	}
}

func TestAPanicEndsOneConversationAndNoOther(t *testing.T) {
	r := newRig(t)
	must(0, crash.Watch(r.dir))
	r.Configure(r.cli, session.Settings{Max: 1, Silence: long, Idle: long, ToolWait: long})
	r.backend.Next(scripted.Use("echo", `{}`))
	req := hello("broken")
	req.Client.Repair = func(*turn.Item) { panic("a bug") } // in the session's goroutine
	if err := r.Respond(t.Context(), req, turn.Model{ID: "grok-4.7"}, turn.NewReply()); !errors.Is(err, turn.ErrSessionBug) {
		t.Errorf("got %v", err)
	}
	if _, at := crash.Last(r.dir); at.IsZero() || r.ask(t) != nil {
		t.Error("it left no file, or kept its slot")
	}
}
