package loopguard

import (
	"slices"
	"testing"

	"gateway/engine/client/codex/codextest"
	"gateway/engine/turn"
)

// A turn is written with one of these letters for each request.
var (
	failing  = codextest.Run("pytest", 1, "1 failed in 0.#s")
	alphabet = map[rune]codextest.Items{
		'f': failing,
		'g': codextest.Run("make", 2, "no rule"),
		'd': codextest.Run("pytest", 1, "test_# failed"), // differs each time
		'k': codextest.Run("pytest", 0, "passed"),
		'r': codextest.Run("cat a.py", 0, "x"),
		'e': codextest.Patch(),
		'i': codextest.Run("pip install x", 0, ""),
		'x': codextest.Tool("apply_patch", "*** Begin Patch", "apply_patch verification failed: no such file"),
		'p': codextest.Poll(),
		's': codextest.Run("sleep 5", 0, ""),
		'w': codextest.Run("sleep 5; curl localhost", 7, "refused"),
		'u': {turn.Message(turn.User, "Again.")},
		'b': codextest.Together(failing, codextest.Run("ls", 0, "a.py")),
		'c': codextest.Together(failing, codextest.Patch()),
	}
)

func historyOf(letters string) *turn.Request {
	var all []codextest.Items
	for _, letter := range letters {
		all = append(all, alphabet[letter])
	}
	return codextest.Request(all...)
}

func TestOnlyTheSameFailureWithNothingChangedIsALoop(t *testing.T) {
	for _, tt := range []struct{ name, turn, want string }{
		{"one note, then one word to the user", "ffffffff", "..N.S..."},
		{"reading changes nothing", "frfrrf", ".....N"},
		{"a patch that keeps failing", "xrxrx", "....N"},
		{"a failed patch changes nothing", "fxff", "...N"},
		{"back and forth", "fgfgf", "....N"},
		{"beside a parallel read", "ffb", "..N"},
		{"a new loop after an edit", "fffefff", "..N...N"},

		{"edit and retest", "fefefefef", "........."},
		{"two tries for each edit", "ffeffeff", "........"},
		{"an edit in the same batch", "ffc", "..."},
		{"another command between", "fififif", "......."},
		{"different failures", "ddddd", "....."},
		{"a success between", "ffkff", "....."},
		{"the user spoke", "ffuff", "....."},
		{"polling a process", "pppppp", "......"},
		{"trying while a process runs", "fpfpfpf", "......."},
		{"sleeping between tries", "fsfsfsf", "......."},
		{"sleeping in each try", "wwwwww", "......"},
	} {
		var got []byte
		for i := range tt.turn {
			got = append(got, ".NS"[Inspect(historyOf(tt.turn[:i+1]))])
		}
		if string(got) != tt.want {
			t.Errorf("%s: %s gave %s, want %s", tt.name, tt.turn, got, tt.want)
		}
	}
}

func TestProgressIsARunningCommandOrChangingResults(t *testing.T) {
	for letters, want := range map[string]bool{
		"pppppppppppp": true, "dddddddddddd": true, "fffffffffffk": true,
		"ffffffffffff": false, "rrrrrrrrrrrr": false, "ddddddffffff": false, "": false,
	} {
		if got := Progressing(historyOf(letters)); got != want {
			t.Errorf("%s: got %v", letters, got)
		}
	}
}

// The worst case: a full look back over large failures that alternate.
func BenchmarkInspect(b *testing.B) {
	output := string(slices.Repeat([]byte("FAILED tests/test_a.py::test_b in 0.12s\n"), 1000))
	req := codextest.Request(slices.Repeat([]codextest.Items{codextest.Run("pytest", 1, output), codextest.Run("make", 2, output)}, 30)...)
	for b.Loop() {
		Inspect(req)
	}
}
