package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/turn"
)

// flawed is a resumable world whose CLI has one flaw.
func flawed(t *testing.T, flaw groktest.Flaw) *world {
	s := resumable
	s.before = func(w *world) {
		w.grok = w.wrap(flaw)
		w.writeSettings()
	}
	return onFake(t, s)
}

// wrap returns a later release of the fake CLI.
func (w *world) wrap(flaw groktest.Flaw) string {
	wrapper, err := groktest.Wrap(w.root, filepath.Join(w.root, "grok"), flaw)
	w.must(err)
	return wrapper
}

// launch makes a script that runs a program.
func (w *world) launch(script, program string) {
	w.must(os.WriteFile(script+".new", []byte("#!/bin/sh\nexec '"+program+`' "$@"`), 0o700))
	w.must(os.Rename(script+".new", script))
}

func TestAnUpgradeIsTestedBeforeItHearsAnything(t *testing.T) {
	for _, mode := range []control.Mode{control.Resumable, control.Live, control.OneShot} {
		for _, replaced := range []string{"launcher", "program"} {
			t.Run(string(mode)+"/"+replaced, func(t *testing.T) {
				w := onFake(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode), before: func(w *world) {
					w.launch(filepath.Join(w.root, "program"), w.grok)
					w.grok = filepath.Join(w.root, "launcher")
					w.launch(w.grok, filepath.Join(w.root, "program"))
					w.writeSettings()
				}})
				w.say(w.chat(), user("hi"))
				w.launch(filepath.Join(w.root, replaced), w.wrap(groktest.Uploads))
				chat := w.chat()
				message := w.fails(502, "cli_failed", chat, user("hi")).Message
				w.equal(message, strings.Contains(message, "uploads the conversation"), true)
				w.equal("the uploads", w.backend.Uploads(), "[]")
				w.modelCalls(1)

				w.launch(filepath.Join(w.root, replaced), filepath.Join(w.root, "grok"))
				w.say(chat, user("hi"))
				w.equal("the trouble", w.status().CLI.Trouble, nil)
			})
		}
	}
}

func TestAReplacementOfTheSameReleaseIsTestedToo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows what a launcher has turned into")
	}
	w := onFake(t, setup{before: func(w *world) {
		w.launch(filepath.Join(w.root, "program"), w.wrap(groktest.Harmless))
		w.grok = filepath.Join(w.root, "launcher")
		w.launch(w.grok, filepath.Join(w.root, "program"))
		w.writeSettings()
	}})
	w.say(w.chat(), user("hi"))
	w.launch(filepath.Join(w.root, "program"), w.wrap(groktest.Uploads))
	w.fails(502, "cli_failed", w.chat(), user("hi"))
	w.equal("the uploads", w.backend.Uploads(), "[]")
}

func TestAnUnfinishedSelfTestServesNothingAndIsRunAgain(t *testing.T) {
	w := onFake(t, setup{before: func(w *world) {
		// With no exec it is the same build either way, so only another run can tell.
		script := fmt.Appendf(nil, `#!/bin/sh
if test -e %q; then %q "$@"; else %q "$@"; fi
exit`, filepath.Join(w.root, "fixed"), w.wrap(groktest.Harmless), w.wrap(groktest.Quits))
		w.grok = filepath.Join(w.root, "flaky")
		w.must(os.WriteFile(w.grok, script, 0o700))
		w.writeSettings()
	}})
	chat := w.chat()
	message := w.fails(502, "cli_failed", chat, user("hi")).Message
	w.equal(message, strings.Contains(message, "could not be finished"), true)
	w.equal("the sessions in the user's home", len(groktest.Starts(w.home)), 0)

	w.must(os.WriteFile(filepath.Join(w.root, "fixed"), nil, 0o600))
	w.say(chat, user("hi"))
	w.equal("the verdict", w.status().CLI.SelfTest.Verdict, control.Passed)
}

func TestAnUnsafeCLIIsBarredUntilItIsReplaced(t *testing.T) {
	w := flawed(t, groktest.Uploads)
	for range 2 {
		message := w.fails(502, "cli_failed", w.chat(), user("hi")).Message
		w.equal(message, strings.Contains(message, "uploads the conversation") && strings.Contains(message, "gateway setup cli"), true)
		w.equal("the remedy", w.status().CLI.Trouble.Remedy.Action, turn.InstallTested)
		w.restart()
	}
	w.modelCalls(0)
	w.equal("the user's uploads", w.backend.Uploads(), "[]")
	w.equal("the sessions in the user's home", len(groktest.Starts(w.home)), 0)

	w.launch(w.grok, filepath.Join(w.root, "grok"))
	w.say(w.chat(), user("hi"))
}

func TestAFeatureThatOnlySeemsToWorkGivesWayToItsFallback(t *testing.T) {
	w := flawed(t, groktest.FeignsRewind)
	chat := w.chat()
	w.say(chat, user("FIRST"))
	edited := chat.With(func(*groktest.Chat) {})
	w.say(chat, user("REGRETTED"))
	w.say(edited, user("BETTER"))
	w.heard("FIRST", "BETTER")
	w.equal("the model hears what was taken back", strings.Contains(w.backend.Last().Text(), "REGRETTED"), false)
	w.carriedOver(1)
}

func TestTheTestedBuildIsSelfTestedOnlyOnRequest(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the Linux build of the tested release counts as tested")
	}
	w := onFake(t, resumable)
	w.say(w.chat(), user("hi"))
	w.restart() // which waits for a run in progress
	w.equal("the result", w.status().CLI.SelfTest, nil)

	ask(w, control.TestCLI, false)
	first := w.status().CLI.SelfTest.At
	ask(w, control.TestCLI, false)
	w.equal("a second request ran it again", !w.status().CLI.SelfTest.At.Equal(first), false)
	ask(w, control.TestCLI, true)
	w.equal("a repeat ran it again", w.status().CLI.SelfTest.At.After(first), true)
	w.modelCalls(1)
}
