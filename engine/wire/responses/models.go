package responses

import (
	"time"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A ModelList is the body of GET /v1/models.
type ModelList struct {
	Object  string  `json:"object"`
	Data    []Model `json:"data"`
	HasMore bool    `json:"has_more"`
	FirstID *string `json:"first_id"`
	LastID  *string `json:"last_id"`
}

// A Model is an entry of that list, and the body of GET /v1/models/ID. When it was made is unknown.
type Model struct {
	ID            string `json:"id"`
	Object        string `json:"object"`
	Created       int64  `json:"created"`
	OwnedBy       string `json:"owned_by"`
	ContextLength int    `json:"context_length,omitzero"`

	// Anthropic's clients read these.
	Type         string    `json:"type"`
	DisplayName  string    `json:"display_name"`
	CreatedAt    time.Time `json:"created_at"`
	MaxInput     *int      `json:"max_input_tokens"`
	Lifecycle    string    `json:"lifecycle"`
	MaxOutput    wire.Null `json:"max_tokens"`
	Capabilities wire.Null `json:"capabilities"`
	Line         wire.Null `json:"line"`
	DeprecatedAt wire.Null `json:"deprecated_at"`
	RetiresAt    wire.Null `json:"retires_at"`
}

// ModelOf describes a model.
func ModelOf(m turn.Model) Model {
	return Model{
		ID: m.Name, Object: "model", OwnedBy: "xai", ContextLength: m.ContextWindow,
		Type: "model", DisplayName: m.DisplayName, CreatedAt: time.Unix(0, 0).UTC(), MaxInput: orNull(m.ContextWindow), Lifecycle: "active",
	}
}

// List lists models.
func List(models []turn.Model) ModelList {
	list := ModelList{Object: "list"}
	for _, m := range models {
		list.Data = append(list.Data, ModelOf(m))
	}
	if len(models) > 0 {
		list.FirstID, list.LastID = &models[0].Name, &models[len(models)-1].Name
	}
	return list
}
