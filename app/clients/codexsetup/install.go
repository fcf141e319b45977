package codexsetup

import (
	"cmp"
	"slices"

	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

const (
	providerKey  = "model_provider"
	modelKey     = "model"
	effortKey    = "model_reasoning_effort"
	interruptKey = "features.instant_interrupt"
	searchKey    = "web_search"
	reconnectKey = "features.unbounded_connection_retries"
	recapKey     = "tui.auto_recap"
)

// Codex's other values narrow a search in ways that xAI does not offer.
const noSearch, liveSearch tomledit.Value = `"disabled"`, `"live"`

type setting struct {
	key   string
	value tomledit.Value
}

// choices are set once, and are the user's to change afterwards.
func choices(id providerID) []setting {
	return []setting{
		{searchKey, noSearch},
		// Codex's two retry counts multiply, to 30 attempts by default.
		{id.key("request_max_retries"), "0"},
		{id.key("stream_max_retries"), "4"},
		{reconnectKey, "false"},
		// A recap spends allowance while the user is away.
		{recapKey, "false"},
	}
}

func address(id providerID, t Target) []setting {
	return []setting{
		{id.key("name"), tomledit.ValueOf(providerName)},
		{id.key("base_url"), tomledit.ValueOf(t.Endpoint)},
		{id.key("model_catalog_url"), tomledit.ValueOf(t.Endpoint + "/models")},
		{id.key("experimental_bearer_token"), tomledit.ValueOf(t.Token)},
	}
}

// install keeps a model of ours that is already chosen, since /model writes the
// user's choice into this very file.
func (e *edit) install(f *file, id providerID, t Target) {
	doc, again, inUse := f.doc, f.isOurs(), f.isOurs() && e.isSelected(f.doc)
	if f.selected() == undoneID {
		doc.Delete(tomledit.Key{providerKey})
		e.Created = true
	}
	e.remember(doc, modelKey)
	e.remember(doc, effortKey) // /model may change this one too
	// With no list to check it against, the choice made under an earlier set-up stands.
	unchecked := t.Models[0].Guessed && inUse && f.text(modelKey) != ""
	if _, offered := find(t.Models, f.text(modelKey)); !offered && !unchecked {
		e.Guessed = t.Models[0].Guessed
		e.set(doc, modelKey, tomledit.ValueOf(t.Models[0].Name))
	}
	if id != e.Provider {
		e.leaveTable(doc)
		e.Provider = id
	}
	e.set(doc, providerKey, id.value())
	for _, s := range address(id, t) {
		e.set(doc, s.key, s.value)
	}
	for _, s := range choices(id) {
		if !again || f.get(s.key) == "" {
			e.set(doc, s.key, s.value)
		}
	}
	e.refresh(f, t, !inUse)
}

func (e *edit) refresh(f *file, t Target, first bool) {
	doc, standIns := f.doc, standIns{e, f, f.base(), first}
	for _, s := range address(e.Provider, t) {
		e.set(doc, s.key, s.value)
	}
	standIns.forTransport()
	if !e.isSelected(doc) {
		e.withdraw(doc)
		return
	}
	// Typing in mid-reply closes the connection, which only resumable mode survives.
	if !t.Steerable {
		e.set(doc, interruptKey, "false")
	} else if e.untouched(doc, interruptKey) {
		e.restore(doc, interruptKey)
	}
	e.repairModel(f, t.Models)
	model, offered := find(t.Models, f.text(modelKey))
	// An effort that suits another provider's model would fail every request.
	if effort := cmp.Or(f.get(effortKey), standIns.base.get(effortKey)); effort != "" && !takes(model, effort) {
		e.set(doc, effortKey, tomledit.ValueOf(model.DefaultEffort))
	}
	if !offered {
		model = t.Models[0]
	}
	standIns.forModel(model, t.Models)
	standIns.followSearch(model)
}

// followSearch keeps to the gateway's setting, and never widens a value that the user has chosen.
func (s standIns) followSearch(model turn.Model) {
	switch theirs := cmp.Or(s.Keys[searchKey].Was, s.base.get(searchKey), liveSearch); {
	case !s.untouched(s.file.doc, searchKey):
	case model.WebSearch && theirs.Equal(liveSearch):
		s.set(s.file.doc, searchKey, liveSearch)
	default:
		s.set(s.file.doc, searchKey, noSearch)
	}
}

// repairModel replaces a model of our own choosing that has turned out wrong: a
// guess from before the first sign-in that the account lacks, or a dear one.
func (e *edit) repairModel(f *file, models []turn.Model) {
	best := models[0]
	if best.Guessed {
		return
	}
	model, offered := find(models, f.text(modelKey))
	// /model writes the effort too, which shows when it was used to confirm our choice.
	tooDear := model.Dear && !best.Dear && e.untouched(f.doc, effortKey)
	if e.overridden(f.doc, modelKey) && (e.Guessed && !offered || tooDear) {
		e.set(f.doc, modelKey, tomledit.ValueOf(best.Name))
	}
	e.Guessed = false
}

func find(models []turn.Model, name string) (turn.Model, bool) {
	if i := slices.IndexFunc(models, func(m turn.Model) bool { return m.Name == name }); i >= 0 {
		return models[i], true
	}
	return turn.Model{}, false
}
