package launcher

import (
	"io"
	"testing"

	"gateway/ui/intent"
)

func TestOneChildGetsEveryIntentAndLeavesWithItsInput(t *testing.T) {
	echoed, stderr := io.Pipe()
	l := New([]string{"sh", "-c", `echo '{"verb":"started"}' >&2; cat >&2`}, stderr, func(err error) { t.Error(err) })
	sent := []intent.Intent{{Verb: intent.Open}, {Verb: intent.EndSession, Target: "a\nb"}}
	for _, i := range sent {
		l.Show(i)
	}
	received := Intents(echoed)
	for _, want := range append([]intent.Intent{{Verb: "started"}}, sent...) {
		if got := <-received; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	l.Close()
	_ = stderr.Close()
	if extra, open := <-received; open {
		t.Errorf("also got %v", extra)
	}
}

func TestACrashIsReportedAndTheNextIntentTriesAgain(t *testing.T) {
	reports := make(chan error)
	l := New([]string{"sh", "-c", "exit 2"}, io.Discard, func(err error) { reports <- err })
	defer l.Close()
	for range 2 {
		l.Show(intent.Intent{Verb: intent.Open})
		if err := <-reports; !l.Failed() {
			t.Errorf("not marked as failed after %v", err)
		}
	}
}
