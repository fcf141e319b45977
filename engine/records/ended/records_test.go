package ended

import (
	"fmt"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gateway/engine/turn"
)

const day = 24 * time.Hour

func TestRetentionOrphansAndClockGuards(t *testing.T) {
	gone, reused := owner(fmt.Sprint(deadPID, ":1")), owner(fmt.Sprint(os.Getpid(), ":1"))
	for _, tt := range []struct {
		name    string
		owner   owner // of a running entry
		age     time.Duration
		want    turn.Reason
		wantAge time.Duration
	}{
		{"seven days old", "", 7 * day, turn.ClosedIdle, 7 * day},
		{"past seven days", "", 7*day + time.Millisecond, "", 0},
		{"seventy days old", "", 70 * day, "", 0},
		{"too old to believe", "", 70*day + time.Millisecond, turn.ClosedIdle, 0},
		{"from the future", "", -time.Millisecond, turn.ClosedIdle, 0},
		{"live and old", self(), 30 * day, Running, 30 * day},
		{"live and very old", self(), 300 * day, Running, 300 * day},
		{"live from the future", self(), -day, Running, 0},
		{"owner gone", gone, 30 * day, turn.SessionLost, 0},
		{"owner's pid reused", reused, 30 * day, turn.SessionLost, 0},
		{"owner unreadable", "nonsense", day, turn.SessionLost, 0},
		{"owner running, start time unknown", owner(fmt.Sprint(os.Getpid(), ":")), day, Running, day},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s, e := newStore(t), entry{At: epoch.Add(-tt.age).UnixMilli(), Reason: turn.ClosedIdle, Owner: tt.owner}
			if tt.owner != "" {
				e.Reason = Running
			}
			plant(t, s, map[Key]entry{"k": e})
			got, err := s.Lookup(t.Context(), "k")
			must(t, err)
			e = onDisk(t, s).Entries["k"]
			if got.Reason != tt.want || e.Reason != tt.want || got.Reason != "" && e.At != epoch.Add(-tt.wantAge).UnixMilli() {
				t.Errorf("got %v and left %+v", got, e)
			}
		})
	}
}

// Whatever the clock does, a record leaves exactly when it is seen to be between
// 7 and 70 days old, counted from its end or from when a guard last restarted it.
func TestRetentionUnderAnyClock(t *testing.T) {
	jumps := rapid.SampledFrom([]time.Duration{0, time.Millisecond, day, 6 * day, 7 * day, 63 * day, 70 * day, 400 * day, -time.Millisecond, -9 * day})
	rapid.Check(t, func(t *rapid.T) {
		r, _ := parse(nil)
		now, since := epoch, map[Key]time.Time{}
		r.put("live", Record{Reason: Running}, "me", now)
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			key := Key(rapid.StringMatching("[a-e]").Draw(t, "key"))
			r.put(key, Record{Reason: turn.ClosedIdle}, "", now)
			since[key] = now
			now = now.Add(jumps.Draw(t, "jump"))
			seq, changes := r.Seq, int64(0)
			r.tidy(now, func(o owner) bool { return o == "me" })
			for key, at := range since {
				if now.Before(at) || now.After(at.Add(70*day)) {
					since[key] = now
					changes++
				} else if now.After(at.Add(7 * day)) {
					delete(since, key)
					changes++
				}
			}
			for key, at := range since {
				if r.Entries[key].At != at.UnixMilli() {
					t.Fatalf("%s is %+v, want it kept from %v", key, r.Entries[key], at)
				}
			}
			if len(r.ended()) != len(since) || r.Entries["live"].Reason != Running || r.Seq < seq+changes {
				t.Fatalf("the store holds %+v, want %v", r, since)
			}
		}
	})
}
