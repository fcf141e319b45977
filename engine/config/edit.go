package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"

	"gateway/engine/private"
)

// SetSessions changes one provider's session settings in the file at path.
func SetSessions(path, providerID string, sessions Sessions) error {
	return edit(path, func(doc *hujson.Value, c *Config) error {
		i := slices.IndexFunc(c.Providers, func(p Provider) bool { return p.ID == providerID })
		if i < 0 {
			return fmt.Errorf("there is no provider %q", providerID)
		}
		if doc.Find("/providers") == nil {
			type stub struct {
				ID   string       `json:"id"`
				Type ProviderType `json:"type"`
			}
			if err := put(doc, "/providers", []stub{{providerID, GrokSubscription}}); err != nil {
				return err
			}
		}
		return merge(doc, fmt.Sprintf("/providers/%d/grokSessions", i), c.Providers[i].Sessions, sessions)
	})
}

// SetSavings changes the savings switches in the file at path.
func SetSavings(path string, savings Savings) error {
	return edit(path, func(doc *hujson.Value, c *Config) error { return merge(doc, "/savings", c.Savings, savings) })
}

// edit keeps the file's comments and its other settings, and writes nothing
// unless the result is valid.
func edit(path string, change func(*hujson.Value, *Config) error) error {
	doc, err := read(path)
	if err != nil {
		return err
	}
	before, err := decode(doc, filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := change(&doc, before); err != nil {
		return err
	}
	if _, err := decode(doc, filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	doc.Format()
	return private.WriteFile(path, doc.Pack())
}

// merge writes the fields that differ between two structs into the object at
// pointer, so that defaults which the user never set stay defaults.
func merge[T any](doc *hujson.Value, pointer string, before, after T) error {
	if doc.Find(pointer) == nil {
		if err := put(doc, pointer, struct{}{}); err != nil {
			return err
		}
	}
	old := members(before)
	for i, m := range members(after) {
		if m.Value.String() == old[i].Value.String() {
			continue
		}
		name := m.Name.Value.(hujson.Literal).String()
		if err := patch(doc, pointer+"/"+name, m.Value.Pack()); err != nil {
			return err
		}
	}
	return nil
}

// members lists the fields of one of this package's structs, which always encode.
func members(settings any) []hujson.ObjectMember {
	text, _ := json.Marshal(settings)
	object, _ := hujson.Parse(text)
	return object.Value.(*hujson.Object).Members
}

func put(doc *hujson.Value, pointer string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return patch(doc, pointer, text)
}

func patch(doc *hujson.Value, pointer string, value []byte) error {
	if existing := doc.Find(pointer); existing != nil {
		existing.Value = hujson.Literal(value) // keeps the comments around it
		return nil
	}
	return doc.Patch(fmt.Appendf(nil, "[{\"op\":\"add\",\"path\":%q,\n\"value\":%s}]", pointer, value))
}
