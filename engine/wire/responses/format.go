package responses

import (
	"github.com/go-json-experiment/json/jsontext"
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
		return compactSchema(f.Schema, "text.format.schema")
	default:
		return "", invalid("text.format.type must be text, json_object or json_schema")
	}
}

// compactSchema also replaces lone surrogates, which are not valid JSON text.
func compactSchema(schema jsontext.Value, path string) (string, error) {
	if schema.Kind() != '{' || schema.Compact(jsontext.PreserveRawStrings(false)) != nil {
		return "", invalid("%s must be a JSON schema object", path)
	}
	return string(schema), nil
}
