package toolruns

import (
	"slices"
	"testing"

	"gateway/engine/client/codex/codextest"
	"gateway/engine/turn"
)

func only(items codextest.Items) Step { return Fresh(codextest.Request(items))[0] }

func ran(command string) codextest.Items { return codextest.Run(command, 0, "") }

func TestOutcomesAreReadFromCodexsWording(t *testing.T) {
	saying := func(result string) codextest.Items { return codextest.Tool("t", "{}", result) }
	for want, examples := range map[turn.Outcome][]codextest.Items{
		turn.Succeeded: {ran("ls"), codextest.Patch(), codextest.Run("cat log", 0, "Process exited with code 1\nerror"), saying("3 errors were fixed")},
		turn.Running:   {codextest.Poll()},
		turn.Failed: {
			codextest.Run("make", 2, ""), codextest.Run("make", -1, "Exit code: 0"), saying("aborted"), saying("unsupported call: nope"),
			saying("failed to parse function arguments: key must be a string at line 1 column 2"),
			saying(`exec_command failed: CreateProcess { message: "Rejected" }`), saying("apply_patch verification failed: no such file"),
			saying("view_image is not allowed because you do not support image inputs"),
		},
	} {
		for _, items := range examples {
			if step := only(items); step.Outcome != want {
				t.Errorf("%q has outcome %d, want %d", step.Output, step.Outcome, want)
			}
		}
	}
}

func TestOnlyKnownReadersCountAsChangingNothing(t *testing.T) {
	for command, want := range map[string]bool{
		"cat a": true, "cd x && rg -n y | head": true, "git status": true, "ls 2>&1": true, "sed -n 1,9p a 2>/dev/null": true,
		"sed -i s/a/b/ a": false, "cat a > b": false, "ls; rm a": false, "ls & rm a": false, "cat $(make)": false, "catalog": false, "git stash": false,
	} {
		if got := only(ran(command)).OnlyLooks(); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}

func TestWhichStepsAreRecentAndWhichAreFresh(t *testing.T) {
	message := func(kind turn.Kind) codextest.Items { return codextest.Items{turn.Message(kind, "x")} }
	for _, tt := range []struct {
		name          string
		req           *turn.Request
		recent, fresh string
	}{
		{"one by one", codextest.Request(ran("a"), ran("b")), "ba", "b"},
		{"parallel", codextest.Request(ran("a"), codextest.Together(ran("b"), ran("c"))), "cba", "cb"},
		{"a developer's note", codextest.Request(ran("a"), message(turn.Developer)), "a", "a"},
		{"the user spoke", codextest.Request(ran("a"), message(turn.User), ran("b")), "b", "b"},
		{"no results", codextest.Request(ran("a"), message(turn.User)), "", ""},
		{"a result with no call", codextest.Request(ran("a"), ran("b"), message(turn.Output)), "ba", "b"},
	} {
		commands := func(steps []Step) (all string) {
			for _, s := range steps {
				all += s.Command
			}
			return all
		}
		if recent, fresh := commands(slices.Collect(Recent(tt.req))), commands(Fresh(tt.req)); recent != tt.recent || fresh != tt.fresh {
			t.Errorf("%s: recent %q, fresh %q", tt.name, recent, fresh)
		}
	}
}

func TestTwoRunsAreEqualButForTimesAndAddresses(t *testing.T) {
	for output, want := range map[string]bool{
		"ok": true, "#ms": true, "took 1.#s (# seconds)\n#s": true, "<A at 0x7f00a#>": true,
		"# failed": false, "test_#s": false, "# skipped in 1s": false,
	} {
		run := codextest.Run("make", 1, output)
		both := slices.Collect(Recent(codextest.Request(run, run)))
		if got := both[0].Result() == both[1].Result(); got != want {
			t.Errorf("%q: equal is %v", output, got)
		}
	}
}

func TestAWalkIsBounded(t *testing.T) {
	req := codextest.Request(slices.Repeat(ran("a"), 1000))
	if got := len(slices.Collect(Recent(req))); got != lookBack/2 {
		t.Errorf("walked %d steps", got)
	}
}
