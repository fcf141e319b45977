package codex

import (
	"cmp"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

// basePrompt is that of a coding agent. Codex has none for a model that it does
// not know: it reads this one from the catalog, and sends it back as each
// conversation's first message.
//
//go:embed base.md
var basePrompt string

// codexModel has every key without which Codex drops the whole catalog.
type codexModel struct {
	Slug             string        `json:"slug"`
	DisplayName      string        `json:"display_name"`
	Description      string        `json:"description"`
	BaseInstructions string        `json:"base_instructions"`
	Efforts          []codexEffort `json:"supported_reasoning_levels"`
	DefaultEffort    string        `json:"default_reasoning_level,omitzero"`
	ShellType        string        `json:"shell_type"`
	PatchToolType    string        `json:"apply_patch_tool_type"`
	Visibility       string        `json:"visibility"`
	SupportedInAPI   bool          `json:"supported_in_api"`
	Priority         int           `json:"priority"`
	SupportVerbosity bool          `json:"support_verbosity"`
	Truncation       truncation    `json:"truncation_policy"`
	Experimental     []string      `json:"experimental_supported_tools"`
	ContextWindow    int           `json:"context_window,omitzero"`
	MaxContextWindow int           `json:"max_context_window,omitzero"` // caps a model_context_window meant for another model
	Modalities       []string      `json:"input_modalities"`
}

type codexEffort struct {
	Effort      string `json:"effort"`
	Description string `json:"description"`
}

type truncation struct {
	Mode  string `json:"mode"`
	Limit int    `json:"limit"`
}

var effortHelp = map[string]string{
	"low":    "Quickest, and lightest on your allowance",
	"medium": "A balance of speed and depth",
	"high":   "Thinks longest, for hard problems",
}

// Catalog lists models in OpenAI's shape (data) and Codex's (models) at once.
func Catalog(models []turn.Model) []byte {
	list := struct {
		responses.ModelList `json:",embed"`
		Models              []codexModel `json:"models"`
	}{ModelList: responses.List(models)}
	for i, m := range models {
		entry := codexModel{
			Slug: m.Name, DisplayName: m.DisplayName, Description: cmp.Or(m.Description, "On your Grok subscription"),
			BaseInstructions: basePrompt, DefaultEffort: m.DefaultEffort,
			ShellType: "unified_exec", PatchToolType: "freeform", Visibility: "list", SupportedInAPI: true,
			Priority: i + 1, Truncation: truncation{Mode: "tokens", Limit: 10_000},
			ContextWindow: m.ContextWindow, MaxContextWindow: m.ContextWindow, Modalities: []string{"text"},
		}
		if m.Images {
			entry.Modalities = append(entry.Modalities, "image")
		}
		for _, effort := range m.Efforts {
			entry.Efforts = append(entry.Efforts, codexEffort{effort, effortHelp[effort]})
		}
		list.Models = append(list.Models, entry)
	}
	body, _ := json.Marshal(list, jsontext.AllowInvalidUTF8(true)) // our own types always encode
	return body
}
