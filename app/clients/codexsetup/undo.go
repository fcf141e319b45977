package codexsetup

import (
	"context"
	"path/filepath"
	"slices"
)

// Undo restores a Codex home, and returns the settings files that it changed.
func (s Setup) Undo(ctx context.Context, home string) (restored []string, err error) {
	err = s.locked(ctx, func(r *record) error {
		catalog, inUse := filepath.Join(home, catalogName), false
		for _, name := range []string{profileName, configName} {
			f, err := load(filepath.Join(home, name))
			if err != nil {
				return err
			}
			if f.isOurs() || r.index(f) >= 0 {
				if err := s.undoFile(r, f); err != nil {
					return err
				}
				restored = append(restored, f.path)
			}
			inUse = inUse || filepath.Base(f.text(catalogKey)) == catalogName
		}
		if err := s.undoEnv(r, home); err != nil || inUse {
			return err
		}
		return remove(catalog)
	})
	return restored, err
}

// UndoDefault restores a Codex home's config.toml alone.
func (s Setup) UndoDefault(ctx context.Context, home string) error {
	return s.locked(ctx, func(r *record) error {
		f, err := load(filepath.Join(home, configName))
		if err != nil || !f.isOurs() {
			return err
		}
		return s.undoFile(r, f)
	})
}

// takeBack changes a file's document as undo does, and writes nothing.
func (e *edit) takeBack(f *file) {
	if takenOver := !f.isOurs() && f.hasTable(e.Provider.table()) && e.isSelected(f.doc); takenOver {
		e.withdraw(f.doc)
	} else {
		e.undo(f)
	}
}

func (s Setup) undoFile(r *record, f *file) error {
	e := r.editOf(f)
	e.takeBack(f)
	data, err := f.bytes()
	if err == nil && f.before != nil {
		err = putBack(f.path, data, e.Created)
	}
	if err != nil {
		return err
	}
	r.Edits = slices.DeleteFunc(r.Edits, func(other *edit) bool { return other == e })
	return s.write(r)
}

func (s Setup) undoEnv(r *record, home string) error {
	env, err := r.loadEnv(home)
	if err == nil && env.ours != "" {
		err = env.undo()
	}
	if err != nil {
		return err
	}
	delete(r.Envs, home)
	return s.write(r)
}
