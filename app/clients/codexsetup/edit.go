package codexsetup

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gateway/engine/plumbing/tomledit"
)

// An edit is what we did to one file, and so how to undo it.
type edit struct {
	Path     string     `json:"path"`
	Provider providerID `json:"provider"`
	Created  bool       `json:"created"`
	// Guessed is set while the model that we wrote is a guess.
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
	id := cmp.Or(f.ourID(), usualID)
	e := &edit{Path: f.path, Provider: id, Created: f.before == nil, Keys: map[string]change{}}
	if f.isOurs() { // the record was lost, and with it what the keys held before
		catalog := tomledit.ValueOf(filepath.Join(f.home(), catalogName))
		rest := []setting{{providerKey, id.value()}, {interruptKey, "false"}, {catalogKey, catalog}, {key: modelKey}}
		for _, s := range slices.Concat(choices(id), address(id, Target{}), rest) {
			e.Keys[s.key] = change{Wrote: s.value}
		}
		e.Created, e.Tables = true, []string{id.table(), "features", "tui"}
	}
	return e
}

func (e *edit) inProvider(key string) bool { return strings.HasPrefix(key+".", e.Provider.table()+".") }

func (e *edit) isSelected(doc *tomledit.Document) bool {
	return doc.Get(tomledit.Key{providerKey}).Equal(e.Provider.value())
}

// disown forgets our provider's table, once the user has taken it out or over.
func (e *edit) disown() {
	maps.DeleteFunc(e.Keys, func(key string, _ change) bool { return e.inProvider(key) })
	e.Tables = slices.DeleteFunc(e.Tables, e.inProvider)
}

// owns reports whether undo may take back what a key holds now. That is so of
// what we wrote, and of whatever makes sense only with our provider.
func (e *edit) owns(doc *tomledit.Document, key string) bool {
	_, known := e.Keys[key]
	return e.untouched(doc, key) || known && (e.inProvider(key) || e.isSelected(doc) && (key == modelKey || key == effortKey))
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

// leaveTable hands our provider's table back, or removes it if we made it.
func (e *edit) leaveTable(doc *tomledit.Document) {
	for _, key := range slices.Sorted(maps.Keys(e.Keys)) {
		if e.inProvider(key) {
			e.restore(doc, key)
		}
	}
	if slices.Contains(e.Tables, e.Provider.table()) { // Codex rejects a provider that has lost its name
		doc.Delete(tomledit.Dotted(e.Provider.table()))
	}
	e.disown()
}

// undo leaves alone whatever the user has changed since, except for a choice of
// model that makes sense only with our provider.
func (e *edit) undo(f *file) {
	// Decide first: restoring one key changes what is ours among the others.
	ours := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Keys)), func(key string) bool { return !e.owns(f.doc, key) })
	for _, key := range ours {
		e.restore(f.doc, key)
	}
	for _, table := range slices.Backward(e.Tables) {
		f.doc.DeleteEmptyHeader(tomledit.Dotted(table))
	}
	e.leaveTable(f.doc)
	if f.isProfile() && e.Created && f.selected() == "" {
		f.doc.Set(tomledit.Key{providerKey}, undoneID.value())
	}
}
