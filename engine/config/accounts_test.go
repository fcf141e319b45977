package config

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// edited makes a change to a file with some content, and returns the settings before and after it.
func edited(t *testing.T, content string, change func(path string) error) (before, after *Config, text string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	before, loadErr := Load(path)
	if loadErr != nil {
		t.Fatal(loadErr)
	}
	err = change(path)
	if after, loadErr = Load(path); loadErr != nil {
		t.Fatal(loadErr)
	}
	data, _ := os.ReadFile(path)
	return before, after, string(data), err
}

func TestANewAccountTakesTheFirstOnesModeAndCLI(t *testing.T) {
	for _, content := range []string{
		"", `{"providers": null}`, `{"providers": [{"id": "home"}]}`,
		"// mine\n{\"providers\": [\n// mine\n{\"grokPath\": \"/bin/grok\", \"grokSessions\": {\"mode\": \"resumable\"}}, // mine\n]}",
	} {
		before, after, text, err := edited(t, content, func(path string) error { return AddAccount(path, "work") })
		if err != nil || len(after.Providers) != 2 {
			t.Fatalf("%s became %s: %v", content, text, err)
		}
		first, added := before.Providers[0], after.Providers[1]
		if !reflect.DeepEqual(first, after.Providers[0]) || added.Sessions.Mode != first.Sessions.Mode || added.GrokPath != first.GrokPath ||
			added.ModelPrefix != "work/" || strings.Count(text, "// mine") != strings.Count(content, "// mine") {
			t.Errorf("%s became %s", content, text)
		}
	}
}

func TestRemovingAnAccountLeavesTheOthersAsTheyWere(t *testing.T) {
	for _, providers := range []string{
		`{}, {"id": "a"}, {"id": "b"}`, `{"id": "a"}, {"id": "b"}, {"id": "grok"}`, `{"id": "a"}, {"id": "b"}, {"id": "c"}`,
		`{"id": "a", "grokHome": "", "label": null, "modelMetadata": {"a/x": {}}}, {"id": "grok"}`,
	} {
		for i := range strings.Count(providers, "}, {") + 1 {
			before, after, text, err := edited(t, "// mine\n{\"providers\": ["+providers+"]} // mine", func(path string) error {
				c, _ := Load(path)
				return RemoveAccount(path, c.Providers[i].ID)
			})
			if err != nil || !reflect.DeepEqual(after.Providers, slices.Delete(before.Providers, i, i+1)) || strings.Count(text, "// mine") != 2 {
				t.Errorf("without number %d, %s became %s: %v", i, providers, text, err)
			}
		}
	}
}

func TestRemovingAnAccountKeepsTheCommentsOfTheOthers(t *testing.T) {
	const content = `{"providers": [
	// above a
	{"id": "a"}, // beside a
	// above b
	{"id": "b"}, // beside b
	// above c
	{"id": "c"}, // beside c
]}`
	for _, gone := range []string{"a", "b", "c"} {
		_, after, text, err := edited(t, content, func(path string) error { return RemoveAccount(path, gone) })
		for _, p := range after.Providers {
			if err != nil || !strings.Contains(text, "above "+p.ID) || !strings.Contains(text, "beside "+p.ID) {
				t.Errorf("without %s it is %s: %v", gone, text, err)
			}
		}
	}
}

func TestABadAccountNameChangesNothing(t *testing.T) {
	const content = `{"providers": [{"id": "home"}]}`
	for _, tt := range []struct {
		change     func(path, name string) error
		name, want string
	}{
		{AddAccount, "", "cannot name"}, {AddAccount, "../x", "cannot name"}, {AddAccount, "-x", "cannot name"},
		{AddAccount, "HOME", "already"}, {AddAccount, "grok", "already"},
		{RemoveAccount, "work", "no account"}, {RemoveAccount, "home", "only account"},
	} {
		_, _, text, err := edited(t, content, func(path string) error { return tt.change(path, tt.name) })
		if err == nil || !strings.Contains(err.Error(), tt.want) || text != content {
			t.Errorf("%q gave %v, and %s", tt.name, err, text)
		}
	}
}

func TestRemovingKeepsCommentsAndAddingTakesNoHomeOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	const text = "{\"providers\": [{\"id\": \"me\", \"modelPrefix\": \"me/\"},\n// ABOVE\n{\"id\": \"work\"}, // BESIDE\n]}"
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), RemoveAccount(path, "work")); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); !regexp.MustCompile(`(?s)ABOVE.*BESIDE`).Match(got) || bytes.Contains(got, []byte("work")) {
		t.Errorf("got %s", got)
	}
	if AddAccount(path, "grok") == nil {
		t.Error("grok was added")
	}
}
