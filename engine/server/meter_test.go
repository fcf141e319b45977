package server

import (
	"net/http"
	"testing"
	"time"

	"gateway/engine/turn"
)

func TestTheMeterShowsOnlyWhatIsKnown(t *testing.T) {
	reset := time.Unix(1_000_000, 0)
	for want, allowance := range map[string]turn.Allowance{
		"||":               {ResetsAt: reset},
		"0||":              {UsedPercent: new(0.0)},
		"12.5|1000000|300": {UsedPercent: new(12.5), ResetsAt: reset, StartedAt: reset.Add(-5 * time.Hour)},
	} {
		h := http.Header{}
		setMeter(h, allowance)
		const prefix = "x-codex-primary-"
		if got := h.Get(prefix+"used-percent") + "|" + h.Get(prefix+"reset-at") + "|" + h.Get(prefix+"window-minutes"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
