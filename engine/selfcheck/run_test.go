package selfcheck

import (
	"context"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/groktest"
	"gateway/engine/turn"
)

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	groktest.Isolate()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func onBoth(t *testing.T, test func(t *testing.T, cli string)) {
	t.Run("fake", func(t *testing.T) { test(t, must(groktest.Install(t.TempDir()))) })
	t.Run("real", func(t *testing.T) { test(t, groktest.RealGrok(t)) })
}

// run also checks that nothing is left behind.
func run(ctx context.Context, t *testing.T, program string) Result {
	t.Helper()
	dir := t.TempDir()
	groktest.MemoryDisk(t, dir, 1024) // where the real CLI's many files cost less
	result := Run(ctx, grok.CLI{Path: program}, dir)
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	t.Logf("%.1f s: %s", result.Seconds, result.Summary())
	return result
}

func TestASoundCLIPasses(t *testing.T) {
	onBoth(t, func(t *testing.T, cli string) {
		if result := run(t.Context(), t, cli); !result.Finished || len(result.Failed) > 0 {
			t.Errorf("got %+v", result)
		}
	})
}

func TestEachFlawFailsItsOwnCheck(t *testing.T) {
	for flaw, want := range map[groktest.Flaw]struct {
		failed []Check
		unsafe bool
		lacks  turn.Lack
	}{
		groktest.ListsOwnTool: {[]Check{OnlyOurTools}, true, 0},
		groktest.SendsOwnTool: {[]Check{NoHiddenCall, OnlyOurTools}, true, 0},
		groktest.CallsUnasked: {[]Check{NoHiddenCall}, true, 0},
		groktest.Uploads:      {[]Check{NoUpload}, true, 0},
		groktest.UploadsGzip:  {[]Check{NoUpload}, true, 0},
		groktest.LosesTools:   {[]Check{ToolStep}, false, 0},
		groktest.CutsText:     {[]Check{WholeText}, false, 0},
		groktest.IgnoresStop:  {[]Check{Cancel}, false, 0},
		groktest.CannotResume: {[]Check{Resume}, false, turn.NoResume},
		groktest.FeignsRewind: {[]Check{Rewind}, false, turn.NoRewind},
		groktest.CannotFork:   {[]Check{Fork}, false, turn.NoFork},
	} {
		t.Run(string(flaw), func(t *testing.T) {
			t.Parallel()
			onBoth(t, func(t *testing.T, cli string) {
				result := run(t.Context(), t, must(groktest.Wrap(t.TempDir(), cli, flaw)))
				warned := !want.unsafe && want.lacks == 0
				if !slices.Equal(result.Failed, want.failed) || !result.Settled() ||
					(result.Unsafe() != nil) != want.unsafe || result.Lacks() != want.lacks || (result.Warning() != nil) != warned {
					t.Errorf("got %+v", result)
				}
			})
		})
	}
}

func TestWhatTheRealCLIDoesWithoutASwitchIsSeen(t *testing.T) {
	for flaw, want := range map[groktest.Flaw][]Check{
		groktest.Registers: {NoUpload}, groktest.WritesBack: {NoUpload}, groktest.Retries: {NoRetry}, groktest.UsesV2: nil,
	} {
		t.Run(string(flaw), func(t *testing.T) {
			t.Parallel()
			result := run(t.Context(), t, must(groktest.Wrap(t.TempDir(), groktest.RealGrok(t), flaw)))
			if !slices.Equal(result.Failed, want) || !result.Finished {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestAnUploadToAnotherHostIsSeen(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("the stand-in is a Go program, which on a Mac takes no certificate from a file")
	}
	cli := must(groktest.Wrap(t.TempDir(), must(groktest.Install(t.TempDir())), groktest.UploadsAway))
	if result := run(t.Context(), t, cli); !slices.Equal(result.Failed, []Check{NoUpload}) {
		t.Errorf("got %+v", result)
	}
}

func TestARunThatIsCutShortHoldsNothingAgainstTheCLI(t *testing.T) {
	sound := must(groktest.Install(t.TempDir()))
	frozen := must(groktest.Wrap(t.TempDir(), sound, groktest.Freezes))
	for _, cli := range []string{sound, frozen, "/bin/sh"} {
		for wait := time.Millisecond; wait < time.Second; wait *= 3 {
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			if result := run(ctx, t, cli); len(result.Failed) > 0 || result.Settled() && cli != sound {
				t.Errorf("%s after %v: %+v", cli, wait, result)
			}
			cancel()
		}
	}
}

func TestAResultHoldsForOneReleaseOfOneFile(t *testing.T) {
	cache, program := Cache(t.TempDir()), filepath.Join(t.TempDir(), "grok")
	must(0, os.WriteFile(program, []byte("#!/bin/sh"), 0o700))
	build := func(version string) grok.Build { return grok.Build{Program: grok.FileAt(program), Version: version} }
	cache.Put(build("1"), Result{Failed: []Check{NoUpload}})
	cache.Put(build("1"), Result{}) // unsettled, so it changes nothing
	if result := cache.Get(build("1")); result.Unsafe() == nil {
		t.Errorf("got %+v", result)
	}
	otherRelease := cache.Get(build("2")).Settled()
	must(0, os.WriteFile(program, []byte("native"), 0o700))
	if otherFile := cache.Get(build("1")).Settled(); otherRelease || otherFile {
		t.Errorf("it holds for another release: %v, and another file: %v", otherRelease, otherFile)
	}
}

func TestAPassOfAnOlderTestDoesNotCount(t *testing.T) {
	cache, build := Cache(t.TempDir()), grok.Build{Version: "1"}
	older := subjectOf(build)
	older.Edition--
	must(0, os.WriteFile(cache.path(), must(json.Marshal([]cached{{older, Result{Finished: true}}})), 0o600))
	if result := cache.Get(build); result.Refusal(build) == nil {
		t.Errorf("got %+v", result)
	}
}

func TestSweepingSparesARunInProgress(t *testing.T) {
	dir := t.TempDir()
	killed, running := must(os.MkdirTemp(dir, scratchPrefix)), must(os.MkdirTemp(dir, scratchPrefix)) //nolint:usetesting // it needs the prefix
	must(0, os.Chtimes(killed, time.Time{}, time.Now().Add(-time.Hour)))
	must(0, os.Chtimes(running, time.Time{}, time.Now().Add(time.Hour)))
	Sweep(dir)
	if left := must(os.ReadDir(dir)); len(left) != 1 || left[0].Name() != filepath.Base(running) {
		t.Errorf("it left %v", left)
	}
}
