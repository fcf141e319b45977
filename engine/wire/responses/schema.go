package responses

import (
	"encoding/json/jsontext"

	"gateway/engine/wire"
)

type format struct {
	Type   string         `json:"type"`
	Schema jsontext.Value `json:"schema"`
}

func (f format) schema() (string, error) {
	switch f.Type {
	case "", "text":
		return "", nil
	case "json_object":
		return `{"type":"object"}`, nil
	case "json_schema":
		return wire.Schema(f.Schema, "text.format.schema")
	default:
		return "", wire.Invalid("text.format.type must be text, json_object or json_schema")
	}
}
