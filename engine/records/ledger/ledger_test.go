package ledger

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"gateway/engine/turn"
)

// It is still the 1st in UTC.
var morning = time.Date(2027, 1, 2, 1, 0, 0, 0, time.FixedZone("east", 9*3600))

const today = "2027-01-02"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func calls(n int64) turn.Spend { return turn.Spend{Calls: n} }

func (l *Ledger) addCalls(n int64) { l.Add(morning, Entry{Model: "m", Spend: calls(n)}) }

func wantRows(t *testing.T, l *Ledger, want ...Row) {
	t.Helper()
	if got, err := l.Rows(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

// The fixture is frozen: every later release must add it up the same way.
func TestVersion1StaysReadable(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	wantRows(t, Open(dir), Row{Day: today, Model: "grok/grok-4.7",
		FreshInput: 11, CachedInput: 2, Output: 3, Calls: 5, LookUps: 5, CostTicks: 6, PricedCalls: 4})
}

func TestSpendSurvivesARestartByLocalDayAndModel(t *testing.T) {
	dir := t.TempDir()
	wantRows(t, Open(dir))
	Open(dir).addCalls(1)
	Open(dir).addCalls(2)
	Open(dir).Add(morning, Entry{Spend: calls(4)})
	Open(dir).Add(morning, Entry{Model: "spent nothing"})
	Open(dir).Add(morning.AddDate(0, 0, -1), Entry{Model: "z", Spend: calls(8)})
	wantRows(t, Open(dir), Row{Day: "2027-01-01", Model: "z", Spend: calls(8)}, Row{Day: today, Model: "m", Spend: calls(3)}, Row{Day: today, Model: "unknown", Spend: calls(4)})
}

func TestALineTornAnywhereCostsOnlyItself(t *testing.T) {
	l := Open(t.TempDir())
	path := filepath.Join(l.dir, today+extension)
	l.addCalls(1)
	line, err := os.ReadFile(path)
	must(t, err)
	for cut := range line {
		must(t, os.WriteFile(path, slices.Concat(line, line[:cut]), 0o600))
		l.addCalls(10)
		wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(11)})
	}
}

func TestWhatCouldNotBeWrittenIsWrittenLaterAndOnce(t *testing.T) {
	l := Open(t.TempDir())
	must(t, os.WriteFile(l.dir, nil, 0o600)) // a file where the folder belongs
	l.addCalls(1)
	l.addCalls(2)
	must(t, os.Remove(l.dir))
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(3)})
	l.addCalls(4)
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(7)})
}

func TestANameThatIsNotTextHoldsNothingUp(t *testing.T) {
	l := Open(t.TempDir())
	l.Add(morning, Entry{Session: "\xff", Model: "m", Spend: calls(1)})
	l.addCalls(2)
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(3)})
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() { Open(dir).addCalls(1) })
	}
	writers.Wait()
	wantRows(t, Open(dir), Row{Day: today, Model: "m", Spend: calls(50)})
}

func TestTheIndexStandsInForUnchangedDaysOnly(t *testing.T) {
	l := Open(t.TempDir())
	index := filepath.Join(l.dir, indexName)
	l.addCalls(1)
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(1)})
	data, err := os.ReadFile(index)
	must(t, err)
	must(t, os.WriteFile(index, bytes.Replace(data, []byte(`"calls":1`), []byte(`"calls":9`), 1), 0o600))
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(9)})
	l.addCalls(1)
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(2)})
	must(t, os.WriteFile(index, []byte("{damaged"), 0o600))
	wantRows(t, l, Row{Day: today, Model: "m", Spend: calls(2)})
	must(t, os.Remove(filepath.Join(l.dir, today+extension)))
	wantRows(t, l)
}

// A year of 2,000 entries a day, with today's file changed since the last look.
func BenchmarkOpenAHeavyYear(b *testing.B) {
	dir := b.TempDir()
	l := Open(dir)
	entry := Entry{Provider: "grok", Session: "01234567", Model: "grok/grok-4.7", Project: "shop", Client: "Codex",
		FreshInput: 1200, CachedInput: 90_000, Output: 300, Calls: 1, CostTicks: 123_456_789, PricedCalls: 1}
	l.Add(morning, entry)
	line, err := os.ReadFile(filepath.Join(l.dir, today+extension))
	must(b, err)
	for ago := range 365 {
		name := morning.AddDate(0, 0, -ago).Format(dayLayout) + extension
		must(b, os.WriteFile(filepath.Join(l.dir, name), bytes.Repeat(line, 2000), 0o600))
	}
	open := func(b *testing.B) {
		if rows, err := Open(dir).Rows(); len(rows) != 365 {
			b.Fatal(len(rows), err)
		}
	}
	b.Run("index deleted", func(b *testing.B) {
		for b.Loop() {
			_ = os.Remove(filepath.Join(l.dir, indexName))
			open(b)
		}
	})
	open(b)
	b.Run("as usual", func(b *testing.B) {
		for b.Loop() {
			l.Add(morning, entry)
			open(b)
		}
	})
}
