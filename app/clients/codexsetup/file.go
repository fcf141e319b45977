package codexsetup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
)

// A file is one of Codex's TOML files, open for editing.
type file struct {
	path   string
	before []byte // nil when it does not exist
	doc    *tomledit.Document
}

func load(path string) (*file, error) {
	data, err := private.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := tomledit.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; fix it and try again", path, err)
	}
	return &file{path, data, doc}, nil
}

// beside returns another file of the same home, as an empty one if it is broken.
func (f *file) beside(name string) *file {
	other, err := load(filepath.Join(f.home(), name))
	if err != nil {
		return emptyFile()
	}
	return other
}

func emptyFile() *file {
	doc, _ := tomledit.Parse(nil) // nothing is valid TOML
	return &file{doc: doc}
}

// base is what Codex falls back on for a key that the file lacks.
func (f *file) base() *file {
	if f.isProfile() {
		return f.beside(configName)
	}
	return emptyFile()
}

func (f *file) home() string                  { return filepath.Dir(f.path) }
func (f *file) isProfile() bool               { return filepath.Base(f.path) == profileName }
func (f *file) get(key string) tomledit.Value { return f.doc.Get(tomledit.Dotted(key)) }
func (f *file) text(key string) string        { return f.get(key).Text() }

func (f *file) hasTable(key string) bool {
	return f.doc.HasHeader(tomledit.Dotted(key)) || f.doc.Children(tomledit.Dotted(key)) != nil
}

func (f *file) bytes() ([]byte, error) {
	data, err := f.doc.Bytes()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	return data, nil
}

// update leaves a file alone if it has that content already.
func update(path string, data []byte) error {
	if before, err := private.ReadFile(path); err != nil || bytes.Equal(before, data) {
		return err
	}
	return private.WriteFile(path, data)
}

// remove deletes a file, if it is there.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// putBack is update for a file that goes if we created it and nothing is left in it.
func putBack(path string, data []byte, created bool) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && created && len(bytes.TrimSpace(data)) == 0 {
		return os.Remove(path)
	}
	return update(path, data)
}
