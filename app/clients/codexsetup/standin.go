package codexsetup

import (
	"cmp"
	"path/filepath"
	"slices"

	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

// A stand-in is a value of ours over one that was meant for another provider. A
// profile cannot unset a key, so each such key is given a value that suits Grok.

const (
	catalogKey = "model_catalog_json"
	windowKey  = "model_context_window"
	compactKey = "model_auto_compact_token_limit"
)

// The keys that name a model or an effort for part of the work.
var (
	sideModelKeys  = []string{"review_model", "agents.default_subagent_model"}
	sideEffortKeys = []string{"plan_mode_reasoning_effort", "agents.default_subagent_reasoning_effort"}
)

// compactPercent is how full Codex lets a window get, when no limit is set.
const compactPercent = 90

// standIns overrides keys in one file.
type standIns struct {
	*edit
	file, base *file
	first      bool // of a first set-up, when every value was meant for another provider
}

// overridden reports whether a key holds a value of ours in place of the user's.
func (e *edit) overridden(doc *tomledit.Document, key string) bool {
	return e.untouched(doc, key) && !e.Keys[key].Wrote.Equal(e.Keys[key].Was)
}

// theirs is the value that Codex would use but for us.
func (s standIns) theirs(key string) tomledit.Value {
	if s.overridden(s.file.doc, key) {
		return cmp.Or(s.Keys[key].Was, s.base.get(key))
	}
	return cmp.Or(s.file.get(key), s.base.get(key))
}

// chosen reports whether the user gave the key its value with Grok in mind.
func (s standIns) chosen(key string) bool {
	return !s.first && s.file.get(key) != "" && !s.overridden(s.file.doc, key)
}

// unless writes ours, unless the user's value suits or there is none.
func (s standIns) unless(suits bool, key string, ours tomledit.Value) {
	if theirs := s.theirs(key); !suits && theirs != "" && !theirs.Equal(ours) {
		s.set(s.file.doc, key, ours)
	} else if s.overridden(s.file.doc, key) {
		s.restore(s.file.doc, key)
	}
}

func (s standIns) forTransport() {
	s.unless(false, s.Provider.key("supports_websockets"), "false")
	s.unless(false, s.Provider.key("requires_openai_auth"), "false")
	// Codex loads nothing while any table asks for the older API, ours or not.
	s.unless(false, usualID.key("wire_api"), `"responses"`)
}

func (s standIns) forModel(model turn.Model, offered []turn.Model) {
	// Unlike the catalog's URL, a file works while the gateway is down, and in older releases.
	s.set(s.file.doc, catalogKey, tomledit.ValueOf(filepath.Join(s.file.home(), catalogName)))
	for _, key := range sideModelKeys {
		_, suits := find(offered, s.theirs(key).Text())
		s.unless(suits, key, tomledit.ValueOf(model.Name))
	}
	for _, key := range sideEffortKeys {
		s.unless(takes(model, s.theirs(key)), key, tomledit.ValueOf(model.DefaultEffort))
	}
	window, limit := model.ContextWindow, model.ContextWindow*compactPercent/100
	s.unless(s.chosen(windowKey) && s.theirs(windowKey).Int() <= window, windowKey, tomledit.ValueOf(window))
	// A low limit is a wish to compact early, unless it came with another model's window.
	wished := s.chosen(compactKey) || !s.overridden(s.file.doc, windowKey)
	s.unless(wished && s.theirs(compactKey).Int() <= limit, compactKey, tomledit.ValueOf(limit))
}

// takes gives the benefit of the doubt to a model whose efforts are unknown.
func takes(model turn.Model, effort tomledit.Value) bool {
	return model.DefaultEffort == "" || slices.Contains(model.Efforts, effort.Text())
}

// withdraw takes our catalog and stand-ins out of a file that has gone over to
// another provider, where they would do the same harm in reverse.
func (e *edit) withdraw(doc *tomledit.Document) {
	for _, key := range slices.Concat([]string{catalogKey, windowKey, compactKey}, sideModelKeys, sideEffortKeys) {
		if e.overridden(doc, key) {
			e.restore(doc, key)
		}
	}
}
