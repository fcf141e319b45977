package codexsetup

import (
	"fmt"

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
		return nil, fmt.Errorf("%s: %w; mend it and try again", path, err)
	}
	return &file{path, data, doc}, nil
}

func (f *file) text(key string) string { return f.doc.Get(tomledit.Dotted(key)).Text() }

func (f *file) isOurs() bool     { return f.text(providerTable+".name") == providerName }
func (f *file) isSelected() bool { return isSelected(f.doc) }

// isStranded reports whether the file selects our provider but no longer has it.
func (f *file) isStranded() bool {
	return f.isSelected() && f.doc.Children(tomledit.Dotted(providerTable)) == nil
}

func (f *file) hasTable(key tomledit.Key) bool {
	return f.doc.HasHeader(key) || f.doc.Children(key) != nil
}

// checkProvider refuses to mix with another provider of the same id, whose key
// Codex would send to the gateway in place of the token.
func (f *file) checkProvider() error {
	if f.text(providerTable+".env_key") != "" || f.doc.Children(tomledit.Dotted(providerTable+".auth")) != nil {
		return fmt.Errorf("%s already has a [%s] with a key of its own; rename that provider and try again", f.path, providerTable)
	}
	return nil
}
