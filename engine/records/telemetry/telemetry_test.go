package telemetry

import (
	"bytes"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"gateway/engine/turn"
)

func lineOf(t *testing.T, e Event) string {
	t.Helper()
	l := Open(t.TempDir())
	l.Record(e)
	data, err := os.ReadFile(l.path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The line is frozen, since people's scripts read it: fields may only be added.
func TestAnEventIsOneLineOfCodesAndCounts(t *testing.T) {
	const want = `{"time":"2000-01-01T00:00:00Z","event":"grok_session","provider":"grok","outcome":"refused","missReason":"parked",` +
		`"failure":"session_continuity_unavailable","liveSessions":1,"toolCalls":2,"permissionsAllowed":3,"permissionsDenied":4,` +
		`"freshInputTokens":5,"cachedInputTokens":6,"outputTokens":7,"costUsd":0.02}` + "\n"
	synctest.Test(t, func(t *testing.T) {
		e := Event{Name: Session, Provider: "grok", Outcome: Refused, Reason: turn.ClosedIdle, Failure: turn.Refused, Live: 1, ToolCalls: 2, Allowed: 3, Denied: 4}
		if got := lineOf(t, e.Having(turn.Spend{FreshInput: 5, CachedInput: 6, Output: 7, Calls: 1, PricedCalls: 1, CostTicks: 2e8})); got != want {
			t.Errorf("got %s", got)
		}
	})
}

func TestAReasonOffTheListIsLoggedAsOther(t *testing.T) {
	if got := lineOf(t, Event{Reason: "words of the provider"}); !strings.Contains(got, `"missReason":"other"`) || strings.Contains(got, "words") {
		t.Errorf("got %s", got)
	}
}

func TestACostIsLeftOutUnlessEveryCallHadOne(t *testing.T) {
	for _, spend := range []turn.Spend{{}, {Calls: 1}, {Calls: 2, PricedCalls: 1, CostTicks: 5}} {
		if got := lineOf(t, Event{}.Having(spend)); strings.Contains(got, "costUsd") {
			t.Errorf("%+v gave %s", spend, got)
		}
	}
}

func TestTheLogIsTwoPrivateBoundedFilesOfWholeLines(t *testing.T) {
	dir := t.TempDir()
	l := Open(dir)
	var writers sync.WaitGroup
	for range 35 {
		writers.Go(func() { l.Record(Event{Provider: strings.Repeat("p", MaxBytes/10)}) })
	}
	writers.Wait()
	files, _ := filepath.Glob(dir + "/*")
	if len(files) != 2 {
		t.Fatalf("the folder holds %q", files)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Size() > MaxBytes || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %+v, %v", file, info, err)
		}
		data, _ := os.ReadFile(file)
		for line := range bytes.Lines(data) {
			if !jsontext.Value(line).IsValid() {
				t.Errorf("%s has a broken line", file)
			}
		}
	}
}
