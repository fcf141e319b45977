package codexsetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

const providerTable = "model_providers.grok"

// A fixture is a Codex home, and a gateway that can set it up.
type fixture struct {
	*testing.T
	Setup
	home   string
	target Target
}

func model(name string) turn.Model {
	return turn.Model{Name: name, Efforts: []string{"low", "high"}, DefaultEffort: "high", ContextWindow: 256_000}
}

// newCodex makes a home with that config.toml, or with none.
func newCodex(t *testing.T, config string) *fixture {
	c := &fixture{t, Open(t.TempDir()), t.TempDir(), Target{
		Endpoint: "http://127.0.0.1:1/v1", Token: "token", Models: []turn.Model{model("grok/a"), model("grok/b")},
		Catalog: []byte("models"),
	}}
	if config != "" {
		c.put(configName, config)
	}
	return c
}

func (c *fixture) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *fixture) file(name string) string { return filepath.Join(c.home, name) }

func (c *fixture) put(name, text string) { c.must(os.WriteFile(c.file(name), []byte(text), 0o600)) }

func (c *fixture) text(name string) string {
	data, _ := os.ReadFile(c.file(name))
	return string(data)
}

func (c *fixture) install(name string) {
	c.Helper()
	_, err := c.Install(c.Context(), c.home, name == configName, c.target)
	c.must(err)
}

func (c *fixture) refresh() error {
	return c.Refresh(c.Context(), func() (Target, error) { return c.target, nil })
}

func (c *fixture) undo() {
	c.Helper()
	_, err := c.Undo(c.Context(), c.home)
	c.must(err)
}

// change does what the user or Codex would, given "key=value", or "key=" to delete.
func (c *fixture) change(name string, pairs ...string) {
	f, err := load(c.file(name))
	c.must(err)
	for _, pair := range pairs {
		if key, value, _ := strings.Cut(pair, "="); value == "" {
			f.doc.Delete(tomledit.Dotted(key))
		} else {
			f.doc.Set(tomledit.Dotted(key), tomledit.Value(value))
		}
	}
	data, err := f.doc.Bytes()
	c.must(err)
	c.put(name, string(data))
}

// want checks pairs written as for change.
func (c *fixture) want(name string, pairs ...string) {
	c.Helper()
	f, err := load(c.file(name))
	c.must(err)
	for _, pair := range pairs {
		if key, value, _ := strings.Cut(pair, "="); !f.doc.Get(tomledit.Dotted(key)).Equal(tomledit.Value(value)) {
			c.Errorf("want %s in:\n%s", pair, f.before)
		}
	}
}

func (c *fixture) wantText(name, want string) {
	c.Helper()
	if got := c.text(name); got != want {
		c.Errorf("%s holds %q, want %q", name, got, want)
	}
}
