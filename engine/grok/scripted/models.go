package scripted

import (
	"encoding/json/v2"
	"fmt"
	"strings"
)

func (a Account) models() string {
	var entries []string
	for _, model := range a.Models {
		id, family, _ := strings.Cut(model, " ")
		if family != "" {
			family = fmt.Sprintf(`"model_family": %q,`, family)
		}
		description, _ := json.Marshal(a.Descriptions[id])
		entries = append(entries, fmt.Sprintf(`{"id": %[1]q, "model": %[1]q, "name": %[1]q, "description": %[3]s, %[2]s "context_window": 256000,
			"api_backend": "responses", "supports_backend_search": true, "supports_reasoning_effort": true, "reasoning_effort": "high",
			"reasoning_efforts": [{"value": "high", "label": "high", "default": true},
				{"value": "medium", "label": "medium"}, {"value": "low", "label": "low"}]}`, id, family, description))
	}
	return `{"object": "list", "data": [` + strings.Join(entries, ",") + `]}`
}
