package oneshot

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/grok"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// A rig is a transport whose CLI is a shell script.
type rig struct {
	*Transport
	dir string
	cli grok.CLI
}

// newRig makes a CLI that prints output and then runs a command.
func newRig(t *testing.T, output, then string) rig {
	dir := t.TempDir()
	cli := grok.CLI{Path: filepath.Join(dir, "grok"), Home: grok.Home(filepath.Join(dir, "home"))}
	script := "#!/bin/sh\necho \"$GW_MCP_URL\" >\"$0.url\"\ncat <<'END'\n" + output + "END\n" + then + "\n"
	if err := os.WriteFile(cli.Path, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(cli.Home.Own("run")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return rig{New("grok", telemetry.Open(dir), func(ledger.Entry) {}), dir, cli}
}

const hang = "exec sleep 600"

func (r rig) ask(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	return r.Respond(ctx, r.cli, req, turn.Model{ID: "m"}, reply)
}

func (r rig) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, name))
	return strings.TrimSpace(string(data))
}

func request(items ...turn.Item) *turn.Request {
	return &turn.Request{Conversation: "c", Tools: turn.Known(tools), History: turn.HistoryOf(append(items, turn.Message(turn.User, "SECRET"))...)}
}

func TestWhatCannotStandAloneIsRefusedBeforeACLIStarts(t *testing.T) {
	r := newRig(t, "", "")
	for name, c := range map[string]struct {
		item turn.Item
		want turn.Code
	}{
		"an earlier reply":  {turn.Message(turn.Assistant, "a"), turn.Refused},
		"a tool result":     {turn.Item{Kind: turn.Output, CallID: "c"}, turn.Refused},
		"an image":          {turn.Item{Kind: turn.User, Parts: []turn.Part{{Attachment: &turn.Attachment{}}}}, turn.ImageUnsupported},
		"long instructions": {turn.Message(turn.Developer, strings.Repeat("x", MaxInstructions+1)), turn.TooLarge},
	} {
		err := r.ask(t.Context(), request(c.item), turn.NewReply())
		if codeOf(err) != c.want || r.file("grok.url") != "" || r.Answered("c") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyAnAttemptThatSpentNothingMayBeRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		output, then string
		want         turn.Code
		kept         bool
	}{
		"an answer":           {initFrame + hello + success, hang, "", true},
		"a hand-off":          {initFrame + execCall + messageStop, hang, "", true},
		"a crash in mid-text": {initFrame + hello, "exit 1", turn.Temporary, true},
		"a charged error":     {initFrame + `{"type":"result","is_error":true,"total_cost_usd":0.01}` + "\n", "", turn.Temporary, true},
		"a bad init frame":    {strings.Replace(initFrame, "use_tool", "write", 1), hang, turn.InvalidToolCall, true},
		"signed out":          {initFrame + failure("Not signed in"), "exit 1", turn.SignedOut, false},
		"a crash at start":    {"", "exit 1", turn.CLIFailed, false},
	} {
		r := newRig(t, c.output, c.then)
		if err := r.ask(t.Context(), request(), turn.NewReply()); codeOf(err) != c.want {
			t.Errorf("%s: %s: %v", name, codeOf(err), err)
		}
		if err := r.ask(t.Context(), request(), turn.NewReply()); errors.Is(err, turn.ErrOneShotOver) != c.kept {
			t.Errorf("%s, repeated: %v", name, err)
		}
	}
}

func TestTelemetryHasTheCostAndNoContent(t *testing.T) {
	r := newRig(t, initFrame+hello+success, "")
	err := r.ask(t.Context(), request(), turn.NewReply())
	log := r.file(telemetry.FileName)
	if err != nil || !strings.Contains(log, `"grok_cli"`) || !strings.Contains(log, `"costUsd":0.002`) || strings.Contains(log, "SECRET") || strings.Contains(log, "hello") {
		t.Errorf("%s, %v", log, err)
	}
}

// streaming starts a request and returns once its text has begun.
func (r rig) streaming(ctx context.Context) (*turn.Reply, <-chan error) {
	reply, done := turn.NewReply(), make(chan error, 1)
	go func() { done <- r.ask(ctx, request(), reply) }()
	<-reply.Ready()
	return reply, done
}

func TestAHeldCallHandsTheBatchOverThoughTheMessageNeverStops(t *testing.T) {
	r := newRig(t, initFrame+execCall+execCall+hello, hang)
	reply, done := r.streaming(t.Context())
	if resp, err := http.Post(r.file("grok.url"), "application/json", strings.NewReader(`{"id":1,"method":"tools/call"}`)); err == nil {
		resp.Body.Close()
		t.Error("the call was answered")
	}
	err := <-done
	calls := 0
	for _, e := range reply.Take(nil) {
		if e.Item != nil && e.Item.Kind == turn.Call {
			calls++
		}
	}
	if err != nil || calls != 2 {
		t.Errorf("%d calls, %v", calls, err)
	}
}

func TestCancellingStopsTheCLIAndGivesTheCause(t *testing.T) {
	r := newRig(t, initFrame+hello, hang)
	ctx, cancel := context.WithCancelCause(t.Context())
	_, done := r.streaming(ctx)
	cause := turn.ErrShutdown
	cancel(cause)
	if err := <-done; !errors.Is(err, cause) || !r.Answered("c") {
		t.Errorf("got %v", err)
	}
}

func TestASilentCLIIsGivenUpSoonerIfItNeverStarted(t *testing.T) {
	for want, lasts := range map[progress]time.Duration{silent: startWait, started: grok.SilenceLimit} {
		synctest.Test(t, func(t *testing.T) {
			printed, began := make(chan struct{}, 1), time.Now()
			if want == started {
				printed <- struct{}{}
			}
			if got := watch(t.Context(), nil, printed, nil); got != want || time.Since(began) != lasts {
				t.Errorf("got %d after %s, want %d", got, time.Since(began), want)
			}
		})
	}
}
