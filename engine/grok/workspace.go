package grok

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"uuid"

	"gateway/engine/plumbing/private"
)

// A Workspace is the private folder that one CLI runs in: its profile, an
// empty HOME and an empty working folder. The CLI files transcripts under the
// working folder's path, so each workspace id has transcripts of its own.
//
// A lock inside it, which the system drops when we die, tells other gateways
// that it is in use.
type Workspace struct {
	cli     CLI
	id, dir string
	unlock  func()
}

// ErrInUse reports that a running gateway holds the workspace.
var ErrInUse = errors.New("another running gateway is using it")

// Claim takes the workspace with an id of 32 hex digits, and brings the home's
// settings up to date.
func (c CLI) Claim(ctx context.Context, id string) (*Workspace, error) {
	unlockHome, err := c.Home.lock(ctx)
	if err != nil {
		return nil, c.Home.unusable(err)
	}
	defer unlockHome()
	if err := c.Home.editConfig(manage); err != nil {
		return nil, c.Home.unusable(err)
	}
	w, err := c.lease(id)
	if errors.Is(err, ErrInUse) {
		return nil, err
	} else if err != nil {
		return nil, c.Home.unusable(err)
	}
	// Prompts are defused against this folder, some before the CLI starts.
	if err := os.MkdirAll(c.Home.workDir(id), 0o700); err != nil {
		w.remove()
		return nil, c.Home.unusable(err)
	}
	return w, nil
}

// Scratch claims a workspace for a single use.
func (c CLI) Scratch(ctx context.Context) (*Workspace, error) {
	return c.Claim(ctx, strings.ReplaceAll(uuid.New().String(), "-", ""))
}

func (c CLI) lease(id string) (*Workspace, error) {
	w := &Workspace{cli: c, id: id, dir: c.Home.Own("run", id)}
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return nil, err
	}
	var err error
	if w.unlock, err = private.TryLock(filepath.Join(w.dir, "lease")); errors.Is(err, private.ErrLocked) {
		return nil, ErrInUse
	}
	return w, err
}

// ID is what the workspace was claimed by.
func (w *Workspace) ID() string { return w.id }

func (w *Workspace) emptyHome() string { return filepath.Join(w.dir, "home") }
func (w *Workspace) emptyPath() string { return filepath.Join(w.dir, "path") }

// workDir ends in the id, so that the id survives in the name of the CLI's
// transcript folder even when a long path is shortened to its last part.
func (h Home) workDir(id string) string { return h.Own("run", id, "work-"+id) }

var (
	workspaceID = regexp.MustCompile(`^[0-9a-f]{32}$`)
	// The CLI names the folder after the whole path, URL-encoded, or else after
	// its last part and a hash.
	transcriptFolder = regexp.MustCompile(`(?:^|[0-9a-f]{32}%2F)work-([0-9a-f]{32})(-[0-9a-f]+)?$`)
)

// transcripts maps workspace ids to the CLI's folders for them: those of one id, or
// all for "". Folders that we did not cause are not listed.
func (h Home) transcripts(id string) map[string][]string {
	root := filepath.Join(string(h), "sessions")
	entries, _ := os.ReadDir(root)
	folders := map[string][]string{}
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), id) { // much quicker than the pattern
			continue
		}
		if match := transcriptFolder.FindStringSubmatch(entry.Name()); match != nil {
			folders[match[1]] = append(folders[match[1]], filepath.Join(root, entry.Name()))
		}
	}
	return folders
}

// write puts a private file in the workspace and returns its path.
func (w *Workspace) write(name, content string) (string, error) {
	path := filepath.Join(w.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return "", w.cli.Home.unusable(err)
	}
	return path, nil
}

// Erase deletes the workspace's transcripts and prompt history, apart from the
// session with the given id, if any.
func (w *Workspace) Erase(except string) {
	for _, folder := range w.cli.Home.transcripts(w.id)[w.id] {
		if except == "" {
			_ = os.RemoveAll(folder)
			continue
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.Name() != except && !strings.HasPrefix(entry.Name(), ".") {
				_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

// Release removes the workspace and leaves its transcripts. Its CLI must have
// been stopped.
func (w *Workspace) Release() {
	// The lease goes with the folder. Without the home's lock, someone could
	// claim the id half-way through and then lose their files.
	if unlock, err := private.Lock(context.Background(), w.cli.Home.lockPath()); err == nil {
		defer unlock()
	}
	w.remove()
}

func (w *Workspace) remove() {
	_ = os.RemoveAll(w.dir)
	w.unlock()
	w.cli.Home.dropLog()
}

// Discard is Erase and Release.
func (w *Workspace) Discard() {
	w.Erase("")
	w.Release()
}

// Sweep removes the workspaces that no running gateway holds, among them those
// that have transcripts and those named in also. Each loses its transcripts
// too, unless keep says otherwise. It returns the ids that were in use.
func (c CLI) Sweep(ctx context.Context, also []string, keep func(id string) bool) (busy []string, err error) {
	unlock, err := c.Home.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	private.SweepTemps(c.Home.configPath())
	defer c.Home.dropLog()
	transcripts := c.Home.transcripts("")
	ids := slices.AppendSeq(slices.Clone(also), maps.Keys(transcripts))
	claimed := map[string]bool{}
	entries, _ := os.ReadDir(c.Home.Own("run"))
	for _, entry := range entries {
		ids, claimed[entry.Name()] = append(ids, entry.Name()), true
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if !workspaceID.MatchString(id) { // Finder, for one, leaves files of its own
			continue
		}
		// One with no folder needs no lease: nobody can claim it while the home is locked.
		if claimed[id] {
			w, leaseErr := c.lease(id)
			if errors.Is(leaseErr, ErrInUse) {
				busy = append(busy, id)
				continue
			} else if leaseErr != nil {
				err = errors.Join(err, leaseErr)
				continue
			}
			w.remove()
		}
		if !keep(id) {
			for _, path := range transcripts[id] {
				err = errors.Join(err, os.RemoveAll(path))
			}
		}
	}
	return busy, err
}
