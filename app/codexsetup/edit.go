package codexsetup

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gateway/engine/private"
	"gateway/engine/tomledit"
	"gateway/engine/turn"
)

const (
	providerID    = "grok"
	providerName  = "Grok Gateway"
	providerTable = "model_providers." + providerID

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
	{"model_provider", tomledit.ValueOf(providerID)},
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
		all := slices.Concat(choices, address(Target{}), []setting{{key: modelKey}, {key: interruptKey}})
		for _, s := range all {
			e.Keys[s.key] = change{Wrote: f.doc.Get(tomledit.Dotted(s.key))}
		}
		e.Created, e.Tables = true, []string{providerTable, "features", "tui"}
	}
	return e
}

func (e *edit) set(doc *tomledit.Document, key string, value tomledit.Value) {
	path := tomledit.Dotted(key)
	table := path[:len(path)-1]
	c, known := e.Keys[key]
	if !known {
		c.Was = doc.Get(path)
	}
	c.Wrote = value
	e.Keys[key] = c
	hadHeader := doc.HasHeader(table)
	if doc.Set(path, value); !hadHeader && doc.HasHeader(table) && !slices.Contains(e.Tables, table.String()) {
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
func (e *edit) install(doc, base *tomledit.Document, t Target) {
	_, again := e.Keys[modelKey]
	chosen := doc.Get(tomledit.Key{modelKey})
	// With no list to check it against, the choice made under an earlier set-up stands.
	unchecked := t.Models[0].Guessed && again && doc.Get(tomledit.Key{"model_provider"}).Text() == providerID
	if _, offered := find(t.Models, chosen.Text()); !offered && !unchecked {
		chosen, e.Guessed = tomledit.ValueOf(t.Models[0].Name), t.Models[0].Guessed
	}
	if !again || !chosen.Equal(doc.Get(tomledit.Key{modelKey})) {
		e.set(doc, modelKey, chosen)
	}
	if _, known := e.Keys[effortKey]; !known { // /model may change this one too
		e.Keys[effortKey] = change{Was: doc.Get(tomledit.Key{effortKey})}
	}
	for _, s := range slices.Concat(address(t), choices) {
		e.set(doc, s.key, s.value)
	}
	e.refresh(doc, base, t)
}

func (e *edit) refresh(doc, base *tomledit.Document, t Target) {
	for _, s := range address(t) {
		e.set(doc, s.key, s.value)
	}
	if doc.Get(tomledit.Key{"model_provider"}).Text() != providerID {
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
		if e.Guessed = false; !offered && e.untouched(doc, modelKey) {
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
	selected := f.isSelected()
	for _, key := range slices.Sorted(maps.Keys(e.Keys)) {
		ourModel := selected && (key == modelKey || key == effortKey)
		if ourModel || e.untouched(f.doc, key) || strings.HasPrefix(key, providerTable+".") {
			e.restore(f.doc, key)
		}
	}
	for _, table := range slices.Backward(e.Tables) {
		if key := tomledit.Dotted(table); f.doc.Children(key) == nil || table == providerTable {
			f.doc.Delete(key)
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
