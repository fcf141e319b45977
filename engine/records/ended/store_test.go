package ended

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

var epoch = time.UnixMilli(1_793_700_000_000)

// deadPID is above any system's limit.
const deadPID = 99_999_999

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newStore returns a store whose clock stands at epoch.
func newStore(t testing.TB) *Store {
	s := Open("grok", t.TempDir())
	s.now = func() time.Time { return epoch }
	return s
}

func plant(t testing.TB, s *Store, entries map[Key]entry) {
	t.Helper()
	data, err := json.Marshal(records{Version: 1, Entries: entries})
	must(t, err)
	must(t, os.WriteFile(s.Path(), data, 0o600))
}

func parked(s *Store, count int) map[Key]entry {
	entries := map[Key]entry{}
	for i := range count {
		entries[s.Key(fmt.Sprint(i))] = entry{At: epoch.UnixMilli(), Reason: turn.ClosedIdle, Seq: int64(i)}
	}
	return entries
}

func onDisk(t *testing.T, s *Store) *records {
	t.Helper()
	r, err := s.read()
	must(t, err)
	return r
}

func reserve(t *testing.T, s *Store, key Key, want turn.Reason) {
	t.Helper()
	if got, err := s.Reserve(t.Context(), key, false, noneSaved); got.Reason != want || err != nil {
		t.Fatalf("reserving %s gave %v, %v; want %q", key, got, err, want)
	}
}

// breakWrites leaves the store readable but, even for root, not writable: it
// links to a name too long to have a temporary file beside it.
func breakWrites(t *testing.T, s *Store) (fix func()) {
	long := filepath.Join(s.home, strings.Repeat("x", 250))
	must(t, os.Rename(s.Path(), long))
	must(t, os.Symlink(long, s.Path()))
	return func() { must(t, os.Rename(long, s.Path())) }
}

func TestTheFileIsPrivateAndHoldsHashesTimesAndReasonsOnly(t *testing.T) {
	s := newStore(t)
	s.home = filepath.Join(s.home, "new")
	key := s.Key("a conversation")
	for _, step := range []struct {
		do   func()
		want string
	}{
		{func() { reserve(t, s, key, "") }, `{"version":1,"seq":1,"entries":{"` + string(key) + `":{"at":1793700000000,"reason":"live","seq":1,"owner":"` + string(self()) + `"}}}`},
		{func() { must(t, s.End(t.Context(), key, Record{Reason: turn.ClosedIdle})) }, `{"version":1,"seq":2,"entries":{"` + string(key) + `":{"at":1793700000000,"reason":"parked","seq":2}}}`},
	} {
		step.do()
		if data, _ := os.ReadFile(filepath.Join(s.home, "gateway-ended-sessions.json")); string(data) != step.want {
			t.Errorf("the file holds %s\nwant %s", data, step.want)
		}
	}
	for path, want := range map[string]os.FileMode{s.home: 0o700, s.Path(): 0o600, s.Path() + ".lock": 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
}

// The fixture is frozen: every later release must find these conversations in it.
func TestVersion1StaysReadable(t *testing.T) {
	s := newStore(t)
	data, err := os.ReadFile("testdata/v1.json")
	must(t, err)
	must(t, os.WriteFile(s.Path(), data, 0o600))
	writer := Open("grok", "/home/zoë/grok-home")
	reserve(t, s, writer.Key("thread-1"), turn.ClosedIdle)
	reserve(t, s, writer.Key("thread-2"), turn.SessionLost)
	if seq := onDisk(t, s).Seq; seq != 13 {
		t.Errorf("seq is %d, want 13", seq)
	}
}

func TestProviderHomeAndConversationEachChangeTheKey(t *testing.T) {
	seen := map[Key]bool{}
	for _, p := range [][3]string{{"a", "b", "c"}, {"x", "b", "c"}, {"a", "x", "c"}, {"a", "b", "x"}, {"a b", "c", "d"}, {"a", "b c", "d"}} {
		key := Open(p[0], p[1]).Key(p[2])
		if seen[key] {
			t.Errorf("%q shares a key", p)
		}
		seen[key] = true
	}
}

func TestTakingAConversationIsConditional(t *testing.T) {
	for _, tt := range []struct {
		name          string
		resume        bool
		before, after turn.Reason
		seq           int64
	}{
		{"reserve a new one", false, "", Running, 1},
		{"reserve a running one", false, Running, Running, 1},
		{"reserve an ended one", false, turn.ClosedIdle, turn.ClosedIdle, 2},
		{"resume an unrecorded one", true, "", Running, 1},
		{"resume a running one", true, Running, Running, 1},
		{"resume an ended one", true, turn.ClosedIdle, Running, 3},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := newStore(t)
			if tt.before != "" {
				reserve(t, s, "k", "")
			}
			if tt.before == turn.ClosedIdle {
				must(t, s.End(t.Context(), "k", Record{Reason: tt.before}))
			}
			got, err := s.Reserve(t.Context(), "k", tt.resume, noneSaved)
			if r := onDisk(t, s); err != nil || got.Reason != tt.before || r.Entries["k"].Reason != tt.after || r.Seq != tt.seq {
				t.Errorf("got %v, %v and left %+v", got, err, r)
			}
		})
	}
}

func TestStoresOnOneHomeSeeEachChangeAndShareOneCounter(t *testing.T) {
	a := newStore(t)
	b := Open("grok", a.home)
	b.now = a.now
	reserve(t, a, "one", "")
	reserve(t, b, "two", "")
	must(t, a.End(t.Context(), "one", Record{Reason: turn.Shutdown}))
	reserve(t, b, "one", turn.Shutdown)
	must(t, b.End(t.Context(), "two", Record{}))
	reserve(t, a, "two", "") // a release lets it start again
	if r := onDisk(t, a); r.Seq != 5 || r.Entries["one"].Seq != 3 || r.Entries["two"].Seq != 5 {
		t.Errorf("the file holds %+v", r)
	}
	for _, s := range []*Store{a, b} {
		if count, err := s.Count(); count != 1 || err != nil {
			t.Errorf("counted %d, %v; want the one that has ended", count, err)
		}
	}
}

func TestEveryOperationWaitsFiveSecondsForTheLockAndThenFails(t *testing.T) {
	s := newStore(t)
	unlock, err := private.TryLock(s.Path() + ".lock")
	must(t, err)
	defer unlock()
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		for name, op := range map[string]func() error{
			"lookup":  func() error { _, err := s.Lookup(ctx, "k"); return err },
			"reserve": func() error { _, err := s.Reserve(ctx, "k", false, noneSaved); return err },
			"close":   func() error { return s.End(ctx, "k", Record{Reason: turn.ClosedIdle}) },
			"release": func() error { return s.End(ctx, "k", Record{}) },
			"clear":   func() error { _, _, err := s.Clear(ctx); return err },
		} {
			start := time.Now()
			if err := op(); !errors.Is(err, private.ErrLocked) || time.Since(start) != 5*time.Second {
				t.Errorf("%s gave %v after %v", name, err, time.Since(start))
			}
		}
	})
}

func TestAFullStoreRefusesNewcomersAndForgetsNobody(t *testing.T) {
	s := newStore(t)
	plant(t, s, parked(s, 19_999))
	reserve(t, s, "last", "")
	if _, err := s.Reserve(t.Context(), "newcomer", false, noneSaved); !errors.Is(err, ErrFull) {
		t.Errorf("the newcomer got %v", err)
	}
	reserve(t, s, s.Key("0"), turn.ClosedIdle)
	if count, _ := s.Count(); count != 19_999 {
		t.Errorf("%d records are left", count)
	}
	s.now = func() time.Time { return epoch.Add(8 * day) }
	reserve(t, s, "newcomer", "")
}

func TestAFailedClosingIsAppliedBeforeTheNextOperation(t *testing.T) {
	for name, reason := range map[string]turn.Reason{"closing": turn.Interrupted, "release": ""} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			reserve(t, s, "k", "")
			fix := breakWrites(t, s)
			if s.End(t.Context(), "k", Record{Reason: reason}) == nil {
				t.Fatal("the write did not fail")
			}
			if _, err := s.Lookup(t.Context(), "another"); err == nil {
				t.Error("a lookup did not fail closed")
			}
			fix()
			reserve(t, s, "k", reason)
			reserve(t, s, "k", map[turn.Reason]turn.Reason{"": Running, turn.Interrupted: turn.Interrupted}[reason]) // applied once only
		})
	}
}

func TestFlushWritesAFailedClosing(t *testing.T) {
	s := newStore(t)
	reserve(t, s, "k", "")
	fix := breakWrites(t, s)
	_ = s.End(t.Context(), "k", Record{Reason: turn.Shutdown})
	fix()
	s.Flush()
	if e := onDisk(t, s).Entries["k"]; e.Reason != turn.Shutdown {
		t.Errorf("the entry is %+v", e)
	}
}

func TestAnUnwritableStoreReservesAndClearsNothing(t *testing.T) {
	s := newStore(t)
	plant(t, s, parked(s, 1))
	fix := breakWrites(t, s)
	if _, err := s.Reserve(t.Context(), "k", false, noneSaved); err == nil {
		t.Error("the reservation succeeded")
	}
	if cleared, aside, err := s.Clear(t.Context()); cleared != 0 || aside != "" || err == nil {
		t.Errorf("clearing gave %d, %q, %v", cleared, aside, err)
	}
	fix()
	reserve(t, s, "k", "")
}

func TestADamagedStoreFailsClosedUntilItIsMovedAside(t *testing.T) {
	holding := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for name, damage := range map[string]func(string) error{
		"empty":         holding(""),
		"cut short":     holding(`{"version":1,"seq":1,"entr`),
		"null":          holding("null"),
		"later version": holding(`{"version":2,"seq":1,"entries":{}}`),
		"no entries":    holding(`{"version":1,"seq":1}`),
		"no reason":     holding(`{"version":1,"seq":1,"entries":{"k":{"at":1}}}`),
		"no time":       holding(`{"version":1,"seq":1,"entries":{"k":{"reason":"parked"}}}`),
		"folder":        func(path string) error { return os.Mkdir(path, 0o700) },
		"pipe":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			must(t, damage(s.Path()))
			before, _ := os.Stat(s.Path())
			if f := refusalOf(s.Reserve(t.Context(), "k", false, noneSaved)); f.Reason != turn.StoreUnavailable {
				t.Errorf("refused with %q", f.Reason)
			}
			if _, err := s.Count(); err == nil {
				t.Error("it has a count")
			}
			_, aside, err := s.Clear(t.Context())
			must(t, err)
			if after, err := os.Stat(aside); err != nil || !os.SameFile(before, after) {
				t.Errorf("the damaged file was not kept at %q", aside)
			}
			reserve(t, s, "k", "")
		})
	}
}

func TestClearKeepsLiveRecordsAndTheLockFile(t *testing.T) {
	s := newStore(t)
	plant(t, s, parked(s, 3))
	reserve(t, s, "live", "")
	if cleared, aside, err := s.Clear(t.Context()); cleared != 3 || aside != "" || err != nil {
		t.Errorf("clearing gave %d, %q, %v", cleared, aside, err)
	}
	_, err := os.Stat(s.Path() + ".lock")
	must(t, err)
	reserve(t, s, "live", Running)
	reserve(t, s, s.Key("0"), "")
}

func TestAWriteSweepsOnlyItsOwnAbandonedTemporaryFiles(t *testing.T) {
	temp := func(file string, pid int) string { return fmt.Sprintf("%s.%d.0123456789ab.tmp", file, pid) }
	for _, tt := range []struct {
		name, file string
		age        time.Duration
		kept       bool
	}{
		{"old, writer gone", temp(FileName, deadPID), 61 * time.Second, false},
		{"fresh", temp(FileName, deadPID), 0, true},
		{"writer running", temp(FileName, os.Getpid()), time.Hour, true},
		{"another file's", temp("auth.json", deadPID), time.Hour, true},
		{"a longer name's", temp(FileName+".old", deadPID), time.Hour, true},
		{"another pattern", FileName + ".tmp", time.Hour, true},
	} {
		s := newStore(t)
		path := filepath.Join(s.home, tt.file)
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-tt.age)))
		reserve(t, s, "k", "")
		if _, err := os.Stat(path); (err == nil) != tt.kept {
			t.Errorf("%s: kept is %v", tt.name, err == nil)
		}
	}
}

func TestARefusalAlwaysHasAKnownReason(t *testing.T) {
	for _, tt := range []struct {
		reason turn.Reason
		err    error
		want   turn.Reason
	}{
		{"", ErrFull, turn.StoreFull},
		{turn.ClosedIdle, private.ErrLocked, turn.StoreUnavailable},
		{Running, nil, turn.Concurrent},
		{turn.ClosedIdle, nil, turn.ClosedIdle},
		{"from a later release", nil, turn.SessionDead},
	} {
		if got := Refusal(tt.reason, tt.err).Reason; got != tt.want {
			t.Errorf("%q, %v: got %q, want %q", tt.reason, tt.err, got, tt.want)
		}
	}
}

func BenchmarkStore(b *testing.B) {
	for _, size := range []int{200, MaxEntries} {
		s := newStore(b)
		plant(b, s, parked(s, size))
		ctx, key := b.Context(), s.Key("0")
		for _, op := range []struct {
			name string
			do   func() error
		}{
			{"lookup", func() error { _, err := s.Lookup(ctx, key); return err }},
			{"resume+end", func() error {
				_, err := s.Reserve(ctx, key, true, noneSaved)
				return errors.Join(err, s.End(ctx, key, Record{Reason: turn.ClosedIdle}))
			}},
			{"count", func() error { _, err := s.Count(); return err }},
		} {
			b.Run(fmt.Sprintf("%s/%d", op.name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					must(b, op.do())
				}
			})
		}
	}
}

func refusalOf(record Record, err error) *turn.Failure { return Refusal(record.Reason, err) }

func noneSaved() []string { return nil }

func TestSavedConversationsTakeNoneOfTheRoom(t *testing.T) {
	s := newStore(t)
	plant(t, s, parked(s, MaxEntries))
	saved := func() []string { return []string{s.Key("0").ID()} }
	if _, err := s.Reserve(t.Context(), "first", true, saved); err != nil {
		t.Errorf("the first got %v", err)
	}
	if _, err := s.Reserve(t.Context(), "second", true, saved); !errors.Is(err, ErrFull) {
		t.Errorf("the second got %v", err)
	}
}
