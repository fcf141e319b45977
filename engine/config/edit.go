package config

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"gateway/engine/plumbing/private"
)

// SetSessions changes one provider's session settings in the file at path.
func SetSessions(path, providerID string, sessions Sessions) error {
	return editProvider(path, providerID, func(doc *hujson.Value, i int, p Provider) error {
		return merge(doc, sessionsPointer(i), p.Sessions, sessions)
	})
}

// SetWebSearch turns one provider's web search on or off in the file at path.
func SetWebSearch(path, providerID string, on bool) error {
	return editProvider(path, providerID, func(doc *hujson.Value, i int, _ Provider) error {
		return patch(doc, fmt.Sprintf("/providers/%d/webSearch", i), strconv.AppendBool(nil, on))
	})
}

func editProvider(path, id string, change func(doc *hujson.Value, i int, p Provider) error) error {
	return edit(path, func(doc *hujson.Value, c *Config) error {
		i := slices.IndexFunc(c.Providers, func(p Provider) bool { return p.ID == id })
		if i < 0 {
			return fmt.Errorf("there is no provider %q", id)
		}
		if err := ensureProvider(doc, i, id); err != nil {
			return err
		}
		return change(doc, i, c.Providers[i])
	})
}

func sessionsPointer(provider int) string { return fmt.Sprintf("/providers/%d/grokSessions", provider) }

// ensureProvider spells out a provider that the file leaves to the defaults.
func ensureProvider(doc *hujson.Value, i int, id string) error {
	type stub struct {
		ID   string       `json:"id"`
		Type ProviderType `json:"type"`
	}
	provider := stub{id, GrokSubscription}
	if err := ensure(doc, "/providers", []stub{provider}); err != nil {
		return err
	}
	return ensure(doc, fmt.Sprintf("/providers/%d", i), provider)
}

// SetSavings changes the savings switches in the file at path.
func SetSavings(path string, savings Savings) error {
	return edit(path, func(doc *hujson.Value, c *Config) error { return merge(doc, "/savings", c.Savings, savings) })
}

// edit keeps the file's comments and its other settings, and writes nothing
// unless the result is new and valid.
func edit(path string, change func(*hujson.Value, *Config) error) error {
	doc, err := read(path)
	if err != nil {
		return err
	}
	before, err := decode(doc, filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := ensure(&doc, "", struct{}{}); err != nil {
		return err
	}
	unchanged := doc.String()
	if err := change(&doc, before); err != nil || doc.String() == unchanged {
		return err
	}
	if _, err := decode(doc, filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return private.WriteFile(path, tidy(doc))
}

// tidy lays plain JSON out as editors do. A file with comments or trailing
// commas needs the formatter that knows them.
func tidy(doc hujson.Value) []byte {
	if plain := jsontext.Value(doc.Pack()); plain.Indent(jsontext.WithIndent("  ")) == nil {
		return append(plain, '\n')
	}
	doc.Format()
	return doc.Pack()
}

// merge writes the fields that differ between two structs into the object at
// pointer, so that defaults which the user never set stay defaults.
func merge[T any](doc *hujson.Value, pointer string, before, after T) error {
	if err := ensure(doc, pointer, struct{}{}); err != nil {
		return err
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

func isSet(doc *hujson.Value, pointer string) bool {
	existing := doc.Find(pointer)
	return existing != nil && existing.Value.Kind() != 'n'
}

// ensure puts a value where the file has none, or has null.
func ensure(doc *hujson.Value, pointer string, value any) error {
	if isSet(doc, pointer) {
		return nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return patch(doc, pointer, text)
}

func patch(doc *hujson.Value, pointer string, value []byte) error {
	if existing := doc.Find(pointer); existing != nil {
		parsed, err := hujson.Parse(value)
		existing.Value = parsed.Value // keeps the comments around it
		return err
	}
	return doc.Patch(fmt.Appendf(nil, "[{\"op\":\"add\",\"path\":%q,\n\"value\":%s}]", pointer, value))
}
