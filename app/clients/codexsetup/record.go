package codexsetup

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"

	"gateway/engine/plumbing/private"
)

// recordVersion is the newest. Version 1 has no Envs, and no edit's Provider.
const recordVersion = 2

// A record is all that set-up has changed, in every Codex home.
type record struct {
	Version int                `json:"version"`
	Edits   []*edit            `json:"edits"`
	Envs    map[string]envEdit `json:"envs"` // by Codex home
}

func (s Setup) read() (*record, error) {
	r := &record{Version: recordVersion}
	data, err := private.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	damaged := func(e *edit) bool { return e == nil || e.Keys == nil }
	if data != nil && (json.Unmarshal(data, r) != nil || r.Version < 1 || r.Version > recordVersion || slices.ContainsFunc(r.Edits, damaged)) {
		return nil, fmt.Errorf("%s is damaged, or from a later release; delete it and run setup again", s.path)
	}
	r.Version = recordVersion
	for _, e := range r.Edits {
		e.Provider = cmp.Or(e.Provider, usualID)
	}
	if r.Envs == nil {
		r.Envs = map[string]envEdit{}
	}
	return r, nil
}

func (s Setup) write(r *record) error {
	if len(r.Edits) == 0 && len(r.Envs) == 0 { // an earlier release then finds nothing that it cannot read
		return remove(s.path)
	}
	data, err := json.Marshal(r, json.Deterministic(true))
	if err != nil {
		return err
	}
	return update(s.path, data)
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
