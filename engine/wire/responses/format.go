package responses

import (
	"bytes"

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

// maxSchemaDepth stays under the depth at which the CLI's parser gives up.
const maxSchemaDepth = 100

func compactSchema(schema jsontext.Value, path string) (string, error) {
	// Rewriting the strings replaces lone surrogates, which the CLI's parser rejects.
	if schema.Kind() != '{' || schema.Compact(jsontext.PreserveRawStrings(false)) != nil {
		return "", invalid("%s must be a JSON schema object", path)
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(schema), lenient); ; {
		if _, err := d.ReadToken(); err != nil {
			return string(schema), nil //nolint:nilerr // the end of the schema
		}
		if d.StackDepth() > maxSchemaDepth {
			return "", invalid("%s nests more than %d levels deep", path, maxSchemaDepth)
		}
	}
}
