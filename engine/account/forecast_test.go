package account

import (
	"fmt"
	"testing"
	"time"

	"gateway/engine/turn"
)

const day = 24 * time.Hour

var start = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func reading(after time.Duration, used float64) Reading {
	return Reading{At: start.Add(after), UsedPercent: used}
}

func TestTheForecast(t *testing.T) {
	for name, test := range map[string]struct {
		earlier []Reading
		now     Reading
		want    string
	}{
		"a fast pace":               {nil, reading(3*day, 60), "runs out after 120h0m0s"},
		"a slow pace":               {nil, reading(3*day, 30), "lasts"},
		"nothing used":              {nil, reading(3*day, 0), "lasts"},
		"too early":                 {nil, reading(2*time.Hour, 5), "unknown"},
		"early, but a lot":          {nil, reading(2*time.Hour, 50), "runs out after 4h0m0s"},
		"already spent":             {nil, reading(3*day, 100), "unknown"},
		"it has sped up":            {[]Reading{reading(3*day, 10)}, reading(4*day, 50), "runs out after 141h43m0s"},
		"it has stopped":            {[]Reading{reading(2*day, 60)}, reading(3*day, 60), "lasts"},
		"a burst is not yet a pace": {[]Reading{reading(3*day-time.Hour, 10)}, reading(3*day, 30), "lasts"},
	} {
		status := Status{Readings: append(test.earlier, test.now),
			MeteredAt: test.now.At, Allowance: turn.Allowance{UsedPercent: &test.now.UsedPercent, StartedAt: start, ResetsAt: start.Add(7 * day)}}
		got := "unknown"
		if runsOut, lasts := status.Forecast(); lasts {
			got = "lasts"
		} else if !runsOut.IsZero() {
			got = fmt.Sprint("runs out after ", runsOut.Sub(start).Round(time.Minute))
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestReadingsStayFewAndWithinTheirPeriod(t *testing.T) {
	var readings []Reading
	for minute := range 24 * 60 {
		readings = withReading(readings, reading(time.Duration(minute)*time.Minute, float64(minute)/100), start)
	}
	if n := len(readings); n < 24 || n > 26 || readings[n-1] != reading(day-time.Minute, 14.39) {
		t.Errorf("a day left %v", readings)
	}
	if next := withReading(readings, reading(8*day, 50), start.Add(7*day)); len(next) != 1 {
		t.Errorf("a new period has %v", next)
	}
}
