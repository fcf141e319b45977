package codexsetup

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

const (
	providerID    = "grok"
	providerName  = "Grok Gateway"
	providerTable = "model_providers." + providerID

	providerKey  = "model_provider"
	modelKey     = "model"
	effortKey    = "model_reasoning_effort"
	interruptKey = "features.instant_interrupt"
)

type setting struct {
	key   string
	value tomledit.Value
}

// choices are set once, and are the user's to change afterwards.
var choices = []setting{
	// Only OpenAI's servers can run Codex's search tool.
	{"web_search", `"disabled"`},
	// Codex's two retry counts multiply, to 30 attempts by default.
	{providerTable + ".request_max_retries", "0"},
	{providerTable + ".stream_max_retries", "4"},
	{"features.unbounded_connection_retries", "false"},
	// A recap spends allowance while the user is away.
	{"tui.auto_recap", "false"},
}

func address(t Target) []setting {
	return []setting{
		{providerTable + ".name", tomledit.ValueOf(providerName)},
		{providerTable + ".base_url", tomledit.ValueOf(t.Endpoint)},
		{providerTable + ".model_catalog_url", tomledit.ValueOf(t.Endpoint + "/models")},
		{providerTable + ".experimental_bearer_token", tomledit.ValueOf(t.Token)},
	}
}

// An edit is what we did to one file, and so how to undo it.
type edit struct {
	Path    string `json:"path"`
	Created bool   `json:"created"`
	// Guessed is set while the model that we wrote is a stand-in.
	Guessed bool `json:"guessed"`
	// Keys are by dotted path. Tables are those whose headers we added.
	Keys   map[string]change `json:"keys"`
	Tables []string          `json:"tables"`
}

// A change has an empty value for a key that was not there.
type change struct {
	Was   tomledit.Value `json:"was"`
	Wrote tomledit.Value `json:"wrote"`
}

func newEdit(f *file) *edit {
	e := &edit{Path: f.path, Created: f.before == nil, Keys: map[string]change{}}
	if f.isOurs() { // the record was lost, and with it what the keys held before
		rest := []setting{{providerKey, tomledit.ValueOf(providerID)}, {interruptKey, "false"}, {key: modelKey}}
		for _, s := range slices.Concat(choices, address(Target{}), rest) {
			e.Keys[s.key] = change{Wrote: s.value}
		}
		e.Created, e.Tables = true, []string{providerTable, "features", "tui"}
	}
	return e
}

func inProvider(key string) bool { return strings.HasPrefix(key+".", providerTable+".") }

func isSelected(doc *tomledit.Document) bool {
	return doc.Get(tomledit.Key{providerKey}).Text() == providerID
}

// disown forgets our provider's table, once the user has taken it out or over.
func (e *edit) disown() {
	maps.DeleteFunc(e.Keys, func(key string, _ change) bool { return inProvider(key) })
	e.Tables = slices.DeleteFunc(e.Tables, inProvider)
}

// owns reports whether undo may take back what a key holds now. That is so of
// what we wrote, and of whatever makes sense only with our provider.
func (e *edit) owns(doc *tomledit.Document, key string) bool {
	_, known := e.Keys[key]
	return e.untouched(doc, key) || known && (inProvider(key) || isSelected(doc) && (key == modelKey || key == effortKey))
}

// remember makes the user's latest value of a key the one that undo returns to.
func (e *edit) remember(doc *tomledit.Document, key string) {
	if !e.owns(doc, key) {
		value := doc.Get(tomledit.Dotted(key))
		e.Keys[key] = change{Was: value, Wrote: value}
	}
}

func (e *edit) set(doc *tomledit.Document, key string, value tomledit.Value) {
	e.remember(doc, key)
	e.Keys[key] = change{Was: e.Keys[key].Was, Wrote: value}
	path := tomledit.Dotted(key)
	table := path[:len(path)-1]
	hadHeader := doc.HasHeader(table)
	doc.Set(path, value)
	if !hadHeader && doc.HasHeader(table) && !slices.Contains(e.Tables, table.String()) {
		e.Tables = append(e.Tables, table.String())
	}
}

// untouched reports whether a key still holds what we wrote.
func (e *edit) untouched(doc *tomledit.Document, key string) bool {
	c, known := e.Keys[key]
	return known && doc.Get(tomledit.Dotted(key)).Equal(c.Wrote)
}

func (e *edit) restore(doc *tomledit.Document, key string) {
	if was := e.Keys[key].Was; was == "" {
		doc.Delete(tomledit.Dotted(key))
	} else {
		doc.Set(tomledit.Dotted(key), was)
	}
	delete(e.Keys, key)
}

// install keeps a model of ours that is already chosen, since /model writes the
// user's choice into this very file.
func (e *edit) install(f *file, base *tomledit.Document, t Target) {
	doc, again := f.doc, f.isOurs()
	e.remember(doc, modelKey)
	e.remember(doc, effortKey) // /model may change this one too
	// With no list to check it against, the choice made under an earlier set-up stands.
	unchecked := t.Models[0].Guessed && again && isSelected(doc) && f.text(modelKey) != ""
	if _, offered := find(t.Models, f.text(modelKey)); !offered && !unchecked {
		e.Guessed = t.Models[0].Guessed
		e.set(doc, modelKey, tomledit.ValueOf(t.Models[0].Name))
	}
	e.set(doc, providerKey, tomledit.ValueOf(providerID))
	for _, s := range address(t) {
		e.set(doc, s.key, s.value)
	}
	for _, s := range choices {
		if !again || doc.Get(tomledit.Dotted(s.key)) == "" {
			e.set(doc, s.key, s.value)
		}
	}
	e.refresh(doc, base, t)
}

func (e *edit) refresh(doc, base *tomledit.Document, t Target) {
	for _, s := range address(t) {
		e.set(doc, s.key, s.value)
	}
	if !isSelected(doc) {
		return
	}
	// Typing in mid-reply closes the connection, which only resumable mode survives.
	if !t.Steerable {
		e.set(doc, interruptKey, "false")
	} else if e.untouched(doc, interruptKey) {
		e.restore(doc, interruptKey)
	}
	// A model that we guessed before the first sign-in may not be the account's.
	model, offered := find(t.Models, doc.Get(tomledit.Key{modelKey}).Text())
	if e.Guessed && !t.Models[0].Guessed {
		e.Guessed = false
		if !offered && e.untouched(doc, modelKey) {
			model = t.Models[0]
			e.set(doc, modelKey, tomledit.ValueOf(model.Name))
		}
	}
	// An effort that suits another provider's model would fail every request.
	effort := doc.Get(tomledit.Key{effortKey})
	if effort == "" {
		effort = base.Get(tomledit.Key{effortKey})
	}
	if effort != "" && model.DefaultEffort != "" && !slices.Contains(model.Efforts, effort.Text()) {
		e.set(doc, effortKey, tomledit.ValueOf(model.DefaultEffort))
	}
}

func find(models []turn.Model, name string) (turn.Model, bool) {
	if i := slices.IndexFunc(models, func(m turn.Model) bool { return m.Name == name }); i >= 0 {
		return models[i], true
	}
	return turn.Model{}, false
}

// undo leaves alone whatever the user has changed since, except for a choice of
// model that makes sense only with our provider.
func (e *edit) undo(f *file) error {
	// Decide first: restoring one key changes what is ours among the others.
	ours := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Keys)), func(key string) bool { return !e.owns(f.doc, key) })
	for _, key := range ours {
		e.restore(f.doc, key)
	}
	for _, table := range slices.Backward(e.Tables) {
		if table == providerTable { // Codex rejects a provider that has lost its name
			f.doc.Delete(tomledit.Dotted(table))
		} else {
			f.doc.DeleteEmptyHeader(tomledit.Dotted(table))
		}
	}
	data, err := f.doc.Bytes()
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if info, err := os.Lstat(f.path); err == nil && info.Mode().IsRegular() && e.Created && len(bytes.TrimSpace(data)) == 0 {
		return os.Remove(f.path)
	}
	return private.WriteFile(f.path, data)
}
