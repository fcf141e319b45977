package codexsetup

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"gateway/engine/plumbing/tomledit"
)

// While Grok is Codex's default, a profile holds the settings from before. Arguments would not
// do: /model would then write another provider's model into config.toml, beside ours. Undo leaves
// the profile, since Codex runs a missing one on config.toml alone, which may be Grok's again.
const (
	usualProfile     = "before-grok"
	usualName        = usualProfile + ".config.toml"
	usualCatalogName = usualProfile + ".models.json"
	usualHeading     = "# `gateway handoff --back` writes this file anew each time: Codex as it is without Grok.\n"
)

// codexDefaults are for the keys that the user never set, since a profile cannot unset ours.
var codexDefaults = map[string]tomledit.Value{
	providerKey: openAI.value(), searchKey: `"cached"`, interruptKey: "true", reconnectKey: "true", recapKey: "true",
}

// Usual is how to start Codex as it would be without the gateway.
type Usual struct {
	Provider string
	Args     []string
}

// Usual leaves config.toml as it is, and writes a profile if that holds settings of ours.
// It calls bundled, for the catalog that Codex was built with, only if that is needed.
func (s Setup) Usual(home string, bundled func() ([]byte, error)) (Usual, error) {
	r, err := s.read()
	if err != nil {
		return Usual{}, err
	}
	f, err := load(filepath.Join(home, configName))
	if err != nil {
		return Usual{}, err
	}
	values := r.valuesBefore(f)
	provider := cmp.Or(f.selected(), openAI)
	if provider == usualID || provider == spareID {
		return Usual{}, fmt.Errorf("%s names no provider to go back to: without the gateway's set-up, its model_provider is still %q", f.path, provider)
	}
	if len(values) == 0 {
		return Usual{Provider: string(provider)}, nil
	}
	if err := fillInModels(values, f, bundled); err != nil {
		return Usual{}, err
	}
	return Usual{string(provider), []string{"-p", usualProfile}}, writeUsual(home, values)
}

// valuesBefore undoes a file in memory, and returns the keys that changed, outside our
// provider's table. A key has no value if only the catalog can tell its default.
func (r *record) valuesBefore(f *file) map[string]tomledit.Value {
	if !f.isOurs() && r.index(f) < 0 {
		return nil
	}
	e, values := r.editOf(f), map[string]tomledit.Value{}
	for key := range e.Keys {
		if !e.inProvider(key) {
			values[key] = f.get(key)
		}
	}
	e.takeBack(f)
	maps.DeleteFunc(values, func(key string, ours tomledit.Value) bool { return f.get(key).Equal(ours) })
	for key := range values {
		values[key] = cmp.Or(f.get(key), codexDefaults[key])
	}
	return values
}

// A bundledModel is what we read of one of Codex's own models.
type bundledModel struct {
	Slug       string `json:"slug"`
	Priority   int    `json:"priority"`
	Visibility string `json:"visibility"`
	Effort     string `json:"default_reasoning_level"`
}

// fillInModels gives the catalog, the model and the effort Codex's own defaults, where they have no value.
func fillInModels(values map[string]tomledit.Value, f *file, bundled func() ([]byte, error)) error {
	lacks := func(key string) bool { value, changed := values[key]; return changed && value == "" }
	if !slices.ContainsFunc([]string{catalogKey, modelKey, effortKey}, lacks) {
		return nil
	}
	data, err := bundled()
	var catalog struct {
		Models []bundledModel `json:"models"`
	}
	if err != nil || json.Unmarshal(data, &catalog) != nil || len(catalog.Models) == 0 {
		return errors.New("`codex debug models --bundled` did not list Codex's own models; update Codex, or run `gateway setup codex --undo` first")
	}
	slices.SortStableFunc(catalog.Models, func(a, b bundledModel) int { return cmp.Compare(a.Priority, b.Priority) })
	name, effort := f.text(modelKey), "medium"
	if i := slices.IndexFunc(catalog.Models, func(m bundledModel) bool { return m.Slug == name || name == "" && m.Visibility == "list" }); i >= 0 {
		name, effort = catalog.Models[i].Slug, cmp.Or(catalog.Models[i].Effort, effort)
	}
	path := filepath.Join(f.home(), usualCatalogName)
	for key, text := range map[string]string{catalogKey: path, modelKey: name, effortKey: effort} {
		if lacks(key) {
			values[key] = tomledit.ValueOf(text)
		}
	}
	return update(path, data)
}

func writeUsual(home string, values map[string]tomledit.Value) error {
	profile := emptyFile()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] != "" {
			profile.doc.Set(tomledit.Dotted(key), values[key])
		}
	}
	data, err := profile.bytes()
	if err != nil {
		return err
	}
	return update(filepath.Join(home, usualName), append([]byte(usualHeading), data...))
}

// BundledModels asks a Codex program for the catalog that it was built with. It fetches nothing.
func BundledModels(ctx context.Context, program string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "debug", "models", "--bundled")
	cmd.WaitDelay = time.Second
	return cmd.Output()
}
