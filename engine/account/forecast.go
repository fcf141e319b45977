package account

import (
	"slices"
	"time"

	"gateway/engine/control"
)

// A Reading is how much of the allowance was gone at one moment.
type Reading = control.Reading

const (
	// readingGap and maxReadings keep a month's worth in a small file.
	readingGap  = time.Hour
	maxReadings = 800

	// A pace is worth projecting after enoughTime, or after an hour if it has taken
	// enoughUse percent by then.
	enoughTime = 6 * time.Hour
	enoughUse  = 20.0
	// recent is a whole day, so that it takes in a night as the days ahead will.
	recent = 24 * time.Hour
)

// withReading returns a new list. It drops the readings of an earlier period, and
// lets the newest move on until it is readingGap from the one before.
func withReading(readings []Reading, latest Reading, periodStart time.Time) []Reading {
	kept := slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool {
		return r.At.Before(periodStart) || !r.At.Before(latest.At) || r.UsedPercent > latest.UsedPercent
	})
	if n := len(kept); n >= 2 && kept[n-1].At.Sub(kept[n-2].At) < readingGap {
		kept = kept[:n-1]
	}
	return append(kept[max(len(kept)-maxReadings, 0):], latest)
}

// Forecast says when the allowance will run out at its present pace, or that it
// will last until the reset. With too little to go on it says neither.
func (s Status) Forecast() (runsOut time.Time, lasts bool) {
	a, now := s.Allowance, s.MeteredAt
	if a.UsedPercent == nil || a.Spent() || a.StartedAt.IsZero() || !a.ResetsAt.After(now) {
		return time.Time{}, false
	}
	used, elapsed := *a.UsedPercent, now.Sub(a.StartedAt)
	if elapsed < enoughTime && (elapsed < time.Hour || used < enoughUse) {
		return time.Time{}, false
	}
	perHour := used / elapsed.Hours()
	if from, ok := recentStart(s.Readings, now); ok {
		perHour = (perHour + (used-from.UsedPercent)/now.Sub(from.At).Hours()) / 2
	}
	if hours := (100 - used) / perHour; perHour > 0 && hours < a.ResetsAt.Sub(now).Hours() {
		return now.Add(time.Duration(hours * float64(time.Hour))), false
	}
	return time.Time{}, true
}

// recentStart is the reading that lies nearest to a day ago, among those that are
// old enough to show a pace.
func recentStart(readings []Reading, now time.Time) (best Reading, ok bool) {
	for _, r := range readings {
		if age := now.Sub(r.At); age >= enoughTime && (!ok || (age-recent).Abs() < (now.Sub(best.At)-recent).Abs()) {
			best, ok = r, true
		}
	}
	return best, ok
}
