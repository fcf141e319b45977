package live_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"gateway/engine/ended"
	"gateway/engine/grok"
	"gateway/engine/groktest"
	"gateway/engine/ledger"
	"gateway/engine/live"
	"gateway/engine/telemetry"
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

func TestEachTimerClosesASessionInItsOwnStateOnly(t *testing.T) {
	const short, long = time.Millisecond, time.Hour
	for _, test := range []struct {
		reply      groktest.Step
		idle, wait time.Duration // the timer that must not apply is the short one
		want       turn.Reason
	}{
		{groktest.Text("done"), long, short, turn.Parked},
		{groktest.Use("echo", `{}`), short, long, turn.ToolWaitExpired},
	} {
		t.Run(string(test.want), func(t *testing.T) {
			dir := t.TempDir()
			cli := grok.CLI{Path: must(groktest.Install(dir)), Home: grok.Home(filepath.Join(dir, "home"))}
			backend := must(groktest.StartBackend("127.0.0.1:0"))
			defer backend.Close()
			must(0, backend.Point(string(cli.Home), groktest.Habits{}))
			must(0, backend.SignIn(string(cli.Home)))
			endings := make(chan turn.Reason, 1)
			registry := live.NewRegistry(live.Options{
				Home: cli.Home, Store: ended.Open("grok", string(cli.Home)), Telemetry: telemetry.Open(dir), Ledger: ledger.Open(dir),
				Changed: func() {}, Ended: func(_ live.View, reason turn.Reason) { endings <- reason },
			})
			defer registry.Close()
			ask := func() error {
				return registry.Respond(t.Context(), &turn.Request{
					Conversation: "c", History: turn.HistoryOf(turn.Message(turn.User, "hi")),
					Tools: turn.Known([]turn.Tool{{ToolName: turn.ToolName{Name: "echo"}}}),
				}, turn.Model{ID: "grok-4.7"}, turn.NewReply())
			}

			registry.Configure(cli, live.Settings{Max: 1, Park: test.idle, ToolWait: test.wait})
			backend.Next(groktest.Pause(20*short), test.reply) // no timer runs while it thinks
			must(0, ask())
			if left := time.Until(registry.Views()[0].ClosesAt); left < long/2 {
				t.Fatalf("the session closes in %s", left)
			}

			registry.Configure(cli, live.Settings{Max: 1, Park: test.wait, ToolWait: test.idle})
			if reason := <-endings; reason != test.want {
				t.Errorf("it ended as %s", reason)
			}
			if refusal := turn.AsFailure(ask(), turn.Temporary); refusal.Reason != test.want {
				t.Errorf("the first request again: %v", refusal)
			}
			log := string(must(os.ReadFile(filepath.Join(dir, telemetry.FileName))))
			for _, event := range []string{`"spawned"`, `"reaped","missReason":"` + string(test.want), `"refused"`} {
				if strings.Count(log, `"outcome":`+event) != 1 {
					t.Errorf("the telemetry needs one %s:\n%s", event, log)
				}
			}
		})
	}
}
