package resume

import (
	"encoding/json/v2"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gateway/engine/continuity"
	"gateway/engine/grok"
)

func TestAFileCutAnywhereInItsLastChangeHoldsTheSaveBefore(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1")
	}
	shelf := Open(grok.Home(t.TempDir()))
	rapid.Check(t, func(t *rapid.T) {
		holds := func(want Saved) {
			got, err := shelf.Load("c")
			a, _ := json.Marshal(got.State)
			if b, _ := json.Marshal(want.State); err != nil || string(a) != string(b) {
				t.Fatalf("got %s, %v; want %s", a, err, b)
			}
		}
		journal, saved := shelf.Journal("c"), Saved{State: continuity.State{Phase: continuity.Holding}}
		var before Saved
		var whole, last []byte
		for n := range rapid.IntRange(2, 8).Draw(t, "saves") {
			before, whole = saved, last
			marks := saved.State.Marks[:rapid.IntRange(0, len(saved.State.Marks)).Draw(t, "kept")]
			saved.State.Marks = slices.Concat(marks, slices.Repeat([]continuity.Mark{{Prompt: n}}, rapid.IntRange(0, 3).Draw(t, "added")))
			saved.State.Steps = append(slices.Clip(saved.State.Steps), continuity.Step{Prompt: n})
			if err := journal.SaveStep(saved); err != nil {
				t.Fatal(err)
			}
			holds(saved)
			last, _ = os.ReadFile(shelf.path("c"))
		}
		_ = os.WriteFile(shelf.path("c"), last[:rapid.IntRange(len(whole), len(last)-1).Draw(t, "cut")], 0o600)
		holds(before)
	})
}

func FuzzReplay(f *testing.F) {
	f.Add([]byte(`{"version":1,"state":{"marks":[{}]}}` + "\n" + `{"keptMarks":1,"state":{"steps":[{}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if saved, ok := replay(data); ok && saved.Version != version {
			t.Errorf("it took version %d", saved.Version)
		}
	})
}
