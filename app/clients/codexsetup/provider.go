package codexsetup

import (
	"fmt"
	"slices"

	"gateway/engine/plumbing/tomledit"
)

// providerName marks a provider's table as ours.
const providerName = "Grok Gateway"

// A providerID is the name of a provider's table. Codex files each chat under it.
type providerID string

const (
	usualID providerID = "grok"
	// spareID is for a home where another tool's table cannot be shared.
	spareID providerID = "grok-gateway"
	// undoneID stays in the profile after undo. Codex runs a profile that is
	// missing on OpenAI, but stops at a missing provider and prints its id.
	undoneID providerID = "Grok Gateway (set-up undone; run: gateway setup codex)"
	// openAI is Codex's provider when its settings name none.
	openAI providerID = "openai"
)

func (id providerID) table() string          { return "model_providers." + string(id) }
func (id providerID) key(name string) string { return id.table() + "." + name }
func (id providerID) value() tomledit.Value  { return tomledit.ValueOf(string(id)) }

// ourID is the id of the file's table that is ours, or "" if it has none.
func (f *file) ourID() providerID {
	for _, id := range []providerID{spareID, usualID} {
		if f.text(id.key("name")) == providerName {
			return id
		}
	}
	return ""
}

func (f *file) isOurs() bool         { return f.ourID() != "" }
func (f *file) selected() providerID { return providerID(f.text(providerKey)) }

// sharable are the keys of another tool's table that we can override or live
// with. Codex merges tables of one id, and a profile cannot unset a key, so any
// other, such as env_key or http_headers, would reach the gateway.
var sharable = []string{
	"name", "base_url", "model_catalog_url", "experimental_bearer_token", "wire_api", "supports_websockets",
	"requires_openai_auth", "request_max_retries", "stream_max_retries",
}

// clash returns a key of another tool's table that stops us from sharing it, or "".
func (f *file) clash(id providerID) string {
	if f.ourID() != id {
		for _, name := range f.doc.Children(tomledit.Dotted(id.table())) {
			if !slices.Contains(sharable, name) {
				return append(tomledit.Dotted(id.table()), name).String()
			}
		}
	}
	return ""
}

// chooseID gives both files of a home one id, so that they list the same chats.
func chooseID(files ...*file) providerID {
	if slices.ContainsFunc(files, func(f *file) bool { return f.ourID() == spareID || f.clash(usualID) != "" }) {
		return spareID
	}
	return usualID
}

// checkKey refuses a table for us that has been given a key of its own, which
// Codex would send in place of the token.
func (f *file) checkKey(id providerID) error {
	if f.get(id.key("env_key")) != "" || f.hasTable(id.key("auth")) {
		return fmt.Errorf("%s gives [%s] a key of its own; remove env_key or auth there and try again", f.path, id.table())
	}
	return nil
}
