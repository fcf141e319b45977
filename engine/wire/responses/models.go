package responses

import "gateway/engine/turn"

// A ModelList is the body of GET /v1/models.
type ModelList struct {
	Object  string        `json:"object"`
	Data    []listedModel `json:"data"`
	HasMore bool          `json:"has_more"`
}

type listedModel struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	// Anthropic's clients read these.
	Type        string `json:"type"`
	DisplayName string `json:"display_name"`
}

// List lists models.
func List(models []turn.Model) ModelList {
	list := ModelList{Object: "list"}
	for _, m := range models {
		list.Data = append(list.Data, listedModel{ID: m.Name, Object: "model", OwnedBy: "xai", Type: "model", DisplayName: m.DisplayName})
	}
	return list
}
