package grok

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// transcriptsOf is where the CLI files a workspace's sessions.
func transcriptsOf(h Home, id string) string {
	return filepath.Join(string(h), "sessions", url.QueryEscape(h.workDir(id)))
}

func TestAWorkspaceHasOneHolderAtATime(t *testing.T) {
	cli := scripted(t, "")
	w := scratch(t, cli)
	if _, err := cli.Claim(t.Context(), w.id); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
	w.Release()
	var gateways sync.WaitGroup
	for range 2 {
		gateways.Go(func() {
			for range 20 {
				next, err := cli.Claim(t.Context(), w.id)
				if errors.Is(err, ErrInUse) {
					continue
				} else if err != nil || !exists(cli.Home.workDir(w.id)) {
					t.Errorf("the folder went from under its holder: %v", err)
					return
				}
				next.Release()
			}
		})
	}
	gateways.Wait()
}

func TestWhatEachEndingLeaves(t *testing.T) {
	for want, end := range map[string]func(*Workspace){
		"kept other prompt_history.jsonl": (*Workspace).Release,
		"kept":                            func(w *Workspace) { w.Erase("kept"); w.Release() },
		"":                                (*Workspace).Discard,
	} {
		w := scratch(t, scripted(t, ""))
		folder, names := transcriptsOf(w.cli.Home, w.id), []string{"kept", "other", "prompt_history.jsonl"}
		for _, name := range names {
			put(t, filepath.Join(folder, name), "text")
		}
		end(w)
		left := slices.DeleteFunc(names, func(name string) bool { return !exists(filepath.Join(folder, name)) })
		if strings.Join(left, " ") != want || exists(w.dir) {
			t.Errorf("left %q, want %q", left, want)
		}
	}
}

func TestSweepTakesOnlyWhatIsOursAndAbandoned(t *testing.T) {
	cli := scripted(t, "")
	h, running := cli.Home, scratch(t, cli).id
	dead, resumable, hashed := strings.Repeat("d", 32), strings.Repeat("e", 32), strings.Repeat("f", 32)
	sessions := filepath.Join(string(h), "sessions")
	stays := map[string]bool{
		h.workDir(running): true, transcriptsOf(h, running): true,
		h.workDir(dead): false, transcriptsOf(h, dead): false,
		h.workDir(resumable): false, transcriptsOf(h, resumable): true,
		filepath.Join(sessions, "work-"+hashed+"-0123456789abcdef"): false,
		filepath.Join(sessions, "%2Fhome%2Fme%2Fproject"):           true,
		filepath.Join(sessions, "%2Fhome%2Fme%2Fwork-"+dead):        true,
		h.Own("run", "theirs"):                                      true,
	}
	for dir := range stays {
		put(t, filepath.Join(dir, "file"), "text")
	}
	put(t, h.Own("run", ".DS_Store"), "")
	busy, err := cli.Sweep(t.Context(), []string{".."}, func(id string) bool { return id == resumable })
	if err != nil || !slices.Equal(busy, []string{running}) {
		t.Errorf("busy %q, %v", busy, err)
	}
	for dir, want := range stays {
		if exists(filepath.Join(dir, "file")) != want {
			t.Errorf("%s: want it to stay: %v", dir, want)
		}
	}
}
