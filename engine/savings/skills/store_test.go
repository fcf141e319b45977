package skills

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const lesson = "`pytest` fails; `python -m pytest` works."

func learn(t *testing.T, s Store, project string, o Observation, conversations ...string) {
	t.Helper()
	for _, conversation := range conversations {
		if err := s.Learn(t.Context(), project, conversation, o); err != nil {
			t.Fatal(err)
		}
	}
}

func wantLessons(t *testing.T, s Store, project string, want ...string) {
	t.Helper()
	if got := s.Lessons(project); !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", project, got, want)
	}
}

// fixture is frozen: every later release must read it.
func fixture(t *testing.T) Store {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return Open(dir)
}

func TestVersion1StaysReadable(t *testing.T) { wantLessons(t, fixture(t), "/p", lesson) }

func TestAFactIsStatedAfterThreeConversationsInItsOwnProject(t *testing.T) {
	s, o := Open(t.TempDir()), observe(missing("pytest"), worked("python -m pytest"))
	learn(t, s, "/p", o, "thread-a", "thread-a", "thread-a", "thread-b")
	learn(t, s, "/other", o, "thread-c")
	wantLessons(t, s, "/p")
	learn(t, s, "/p", o, "thread-c")
	wantLessons(t, s, "/p", lesson)
	wantLessons(t, s, "/other")
	if data, _ := os.ReadFile(s.path); strings.Contains(string(data), "thread") {
		t.Errorf("conversation ids are stored: %s", data)
	}
}

func TestAFactIsDroppedOnlyWhenContradicted(t *testing.T) {
	for _, tt := range []struct {
		name, project string
		seen          Observation
		want          []string
	}{
		{"the failing form works", "/p", observe(worked("pytest -q")), nil},
		{"the working form is gone", "/p", observe(missing("python -m pytest -q")), nil},
		{"a test fails", "/p", observe(failed("python -m pytest")), []string{lesson}},
		{"a pipe hides the failure", "/p", observe(worked("pytest | tail")), []string{lesson}},
		{"a longer name works", "/p", observe(worked("pytest-3")), []string{lesson}},
		{"it works elsewhere", "/other", observe(worked("pytest")), []string{lesson}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := fixture(t)
			learn(t, s, tt.project, tt.seen, "c")
			wantLessons(t, s, "/p", tt.want...)
		})
	}
}

func TestTheStoreIsBoundedAndGuessesDoNotPushOutFacts(t *testing.T) {
	s := fixture(t)
	var many Observation
	for i := range 2 * maxPerProject {
		many.Fixes = append(many.Fixes, Fix{fmt.Sprint("a", i), "b"})
	}
	learn(t, s, "/p", many, "c")
	learn(t, s, strings.Repeat("/long", maxPathBytes), many, "c")
	wantLessons(t, s, "/p", lesson)
	if facts, _ := s.Facts(); len(facts) != maxPerProject+1 {
		t.Errorf("one project has %d facts", len(facts))
	}
	for i := range maxFacts / maxPerProject {
		learn(t, s, fmt.Sprint("/", i), many, "c")
	}
	if facts, _ := s.Facts(); len(facts) != maxFacts {
		t.Errorf("the store has %d facts", len(facts))
	}
}

func TestForgetTakesOneFactOrAll(t *testing.T) {
	for id, want := range map[string]int{"": 2, "unknown": 0, Fact{Project: "/p", Fix: pytest}.ID(): 1} {
		s := fixture(t)
		forgotten, err := s.Forget(t.Context(), id)
		if left, _ := s.Facts(); err != nil || forgotten != want || len(left) != 2-want {
			t.Errorf("%q: forgot %d, %v, and left %v", id, forgotten, err, left)
		}
	}
}

func TestALaterReleasesFileIsLeftAlone(t *testing.T) {
	const later = `{"version":2}`
	s := Open(t.TempDir())
	if err := os.WriteFile(s.path, []byte(later), 0o600); err != nil {
		t.Fatal(err)
	}
	err := s.Learn(t.Context(), "/p", "c", Observation{Fixes: []Fix{pytest}})
	if data, _ := os.ReadFile(s.path); err == nil || string(data) != later {
		t.Errorf("got %v and left %s", err, data)
	}
}
