package engine_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/selfcheck"
)

// flawed is a resumable world whose CLI has one flaw, once the self-test has run unasked.
func flawed(t *testing.T, flaw groktest.Flaw) *world {
	s := resumable
	s.before = func(w *world) {
		var err error
		w.grok, err = groktest.Wrap(w.root, w.grok, flaw)
		w.must(err)
		w.writeSettings()
	}
	w := onFake(t, s)
	w.await("the self-test", func(p control.Provider) bool { return p.CLI.SelfTest != nil })
	for range 3 { // a busy machine can run it out of time
		if w.status().CLI.SelfTest.Seconds >= selfcheck.Limit.Seconds() {
			ask(w, control.TestCLI, true)
		}
	}
	return w
}

func TestAnUnsafeCLIIsBarredUntilItIsReplaced(t *testing.T) {
	w := flawed(t, groktest.Uploads)
	for range 2 {
		message := w.fails(502, "cli_failed", w.chat(), user("hi")).Message
		w.equal(message, strings.Contains(message, "uploads the conversation") && strings.Contains(message, "gateway setup cli"), true)
		w.equal("the remedy", w.status().CLI.Trouble.Remedy.Action, control.RemedyInstallTested)
		w.restart()
	}
	w.modelCalls(0)
	w.equal("the user's uploads", w.backend.Uploads(), "[]")
	w.equal("the sessions in the user's home", len(groktest.Starts(w.home)), 0)

	w.must(os.Remove(w.grok))
	w.must(os.WriteFile(w.grok, []byte("#!/bin/sh\nexec '"+filepath.Join(w.root, "grok")+`' "$@"`), 0o700))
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
