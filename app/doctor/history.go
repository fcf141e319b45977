package doctor

import (
	"fmt"
	"slices"
	"time"

	"gateway/engine/records/crash"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
	"gateway/ui/words"
)

// How far back the report looks, and how many causes it lists.
const (
	lookBack  = 7 * 24 * time.Hour
	maxCauses = 8
)

// history tells what has gone wrong lately, in fixed words only.
func (x *examination) history(stateDir string) {
	if path, at := crash.Last(stateDir); !at.IsZero() {
		x.note("Crash", "the gateway met a bug on "+at.Format("2 Jan at 15:04"), "Attach "+path+" to a bug report, and then delete it.")
	}
	type cause struct {
		*turn.Failure
		upstream int
	}
	var latest []telemetry.Event
	counts := map[cause]int{}
	for _, e := range slices.Backward(telemetry.Open(stateDir).Since(time.Now().Add(-lookBack))) {
		c := cause{e.Cause.Failure(), e.Upstream}
		ordinary := e.Outcome == telemetry.Reaped || e.Outcome == telemetry.Closed || e.Outcome == telemetry.Interrupted
		if c.Failure == nil || c.Severity == turn.Info || ordinary {
			continue
		}
		if counts[c]++; counts[c] == 1 && len(latest) < maxCauses {
			latest = append(latest, e)
		}
	}
	for _, e := range latest {
		c, code := cause{e.Cause.Failure(), e.Upstream}, string(e.Cause)
		if e.Upstream != 0 {
			code += fmt.Sprintf(", xAI status %d", e.Upstream)
		}
		x.note("Recent failure", fmt.Sprintf("%s (%s): %s, last on %s", c.Title, code, words.Count(counts[c], "time"), e.Time.Local().Format("2 Jan at 15:04")), "")
	}
}
