// Package codexsetup points Codex at the gateway, and can take that back. It
// edits Codex's files key by key, and remembers what each key held before.
package codexsetup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

// The files in Codex's home that can be set up.
const (
	profileName = "grok.config.toml"
	configName  = "config.toml"
)

// Home is Codex's home folder.
func Home() string {
	if home := os.Getenv("CODEX_HOME"); home != "" {
		absolute, _ := filepath.Abs(home)
		return absolute
	}
	user, _ := os.UserHomeDir()
	return filepath.Join(user, ".codex")
}

// A Target is the gateway as Codex needs to know it.
type Target struct {
	Endpoint, Token string
	Models          []turn.Model // the default first; never empty
	// Steerable is set when a conversation survives being interrupted.
	Steerable bool
}

// A Setup is one gateway's record of the files that it has edited.
type Setup struct{ path string }

// Open returns the record in a state folder.
func Open(stateDir string) Setup { return Setup{filepath.Join(stateDir, "codex-setup.json")} }

type record struct {
	Version int     `json:"version"`
	Edits   []*edit `json:"edits"`
}

func (s Setup) read() (*record, error) {
	r := &record{Version: 1}
	damaged := func(e *edit) bool { return e == nil || e.Keys == nil }
	data, err := private.ReadFile(s.path)
	if data != nil && (json.Unmarshal(data, r) != nil || r.Version != 1 || slices.ContainsFunc(r.Edits, damaged)) {
		err = fmt.Errorf("%s is damaged, or from a later release; delete it and run setup again", s.path)
	}
	return r, err
}

func (s Setup) write(r *record) error {
	data, err := json.Marshal(r, json.Deterministic(true))
	if before, _ := private.ReadFile(s.path); err != nil || bytes.Equal(before, data) {
		return err
	}
	return private.WriteFile(s.path, data)
}

func (s Setup) locked(ctx context.Context, work func(*record) error) error {
	unlock, err := private.Guard(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()
	r, err := s.read()
	if err != nil {
		return err
	}
	return work(r)
}

// Done reports whether anything has been set up and not undone.
func (s Setup) Done() bool {
	r, err := s.read()
	return err == nil && len(r.Edits) > 0
}

// Install writes the profile in a Codex home, or its config.toml when asDefault
// is set, and returns that file's path.
func (s Setup) Install(ctx context.Context, home string, asDefault bool, target Target) (string, error) {
	base, err := load(filepath.Join(home, configName))
	file := base
	if err == nil && !asDefault {
		file, err = load(filepath.Join(home, profileName))
		if base.hasTable(tomledit.Key{"profiles", providerID}) {
			err = fmt.Errorf("%s has a [profiles.grok] table, which stops `codex -p grok`; remove or rename it", base.path)
		}
	}
	if err == nil {
		err = errors.Join(base.checkProvider(), os.MkdirAll(home, 0o700))
	}
	if err != nil {
		return "", err
	}
	return file.path, s.locked(ctx, func(r *record) error {
		if file, err = load(file.path); err != nil {
			return err
		}
		if err := file.checkProvider(); err != nil {
			return err
		}
		r.editOf(file).install(file, base.doc, target)
		return s.save(r, file)
	})
}

// save writes the record first: a crash in between must not lose the way back.
func (s Setup) save(r *record, file *file) error {
	data, err := file.doc.Bytes()
	if err != nil {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	if err := s.write(r); err != nil || bytes.Equal(data, file.before) {
		return err
	}
	return private.WriteFile(file.path, data)
}

func (r *record) index(f *file) int {
	return slices.IndexFunc(r.Edits, func(e *edit) bool { return e.Path == f.path })
}

func (r *record) editOf(f *file) *edit {
	i := r.index(f)
	if i < 0 {
		i, r.Edits = len(r.Edits), append(r.Edits, newEdit(f))
	}
	e := r.Edits[i]
	if !f.isOurs() {
		e.disown()
		e.Created = e.Created || f.before == nil
	}
	return e
}

// Refresh brings the files that still hold our settings up to date. It asks for
// the target once it has the lock, so that a stale one cannot win a race.
func (s Setup) Refresh(ctx context.Context, current func() (Target, error)) error {
	return s.locked(ctx, func(r *record) error {
		target, err := current()
		if err != nil {
			return err
		}
		var failures []error // one broken file must not leave the other stale
		for _, e := range r.Edits {
			file, err := load(e.Path)
			if err == nil && file.isOurs() {
				e.refresh(file.doc, inherited(file), target)
				err = s.save(r, file)
			}
			failures = append(failures, err)
		}
		return errors.Join(failures...)
	})
}

// inherited is what Codex falls back on for a key that the file lacks.
func inherited(f *file) *tomledit.Document {
	if base, err := load(filepath.Join(filepath.Dir(f.path), configName)); err == nil {
		return base.doc
	}
	return f.doc
}

// Undo restores both files in a Codex home, and returns those that it changed.
func (s Setup) Undo(ctx context.Context, home string) (restored []string, err error) {
	err = s.locked(ctx, func(r *record) error {
		for _, name := range []string{profileName, configName} {
			file, err := load(filepath.Join(home, name))
			if err != nil {
				return err
			}
			if file.isOurs() || file.isStranded() && r.index(file) >= 0 {
				if err := r.editOf(file).undo(file); err != nil {
					return err
				}
				restored = append(restored, file.path)
			}
			r.Edits = slices.DeleteFunc(r.Edits, func(e *edit) bool { return e.Path == file.path })
			if err := s.write(r); err != nil {
				return err
			}
		}
		return nil
	})
	return restored, err
}

// A File is one of Codex's files that holds our settings.
type File struct {
	Path            string
	Endpoint, Token string
	// Default is set when it makes plain `codex` use the gateway. Otherwise it
	// serves `codex -p grok`.
	Default bool
}

// Installed lists the files that we wrote and that still use the gateway.
func (s Setup) Installed() []File {
	r, err := s.read()
	if err != nil {
		return nil
	}
	var files []File
	for _, e := range r.Edits {
		if f, err := load(e.Path); err == nil && f.isOurs() && f.isSelected() {
			files = append(files, File{
				Path: e.Path, Endpoint: f.text(providerTable + ".base_url"), Token: f.text(providerTable + ".experimental_bearer_token"),
				Default: filepath.Base(e.Path) != profileName,
			})
		}
	}
	return files
}
