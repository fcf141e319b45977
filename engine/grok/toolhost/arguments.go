package toolhost

import (
	"encoding/json/jsontext"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// Call turns the input that Grok wrote into the caller's tool call, under a
// new id.
func (e Entry) Call(input jsontext.Value) turn.Item {
	call := turn.Item{Kind: turn.Call, CallID: turn.NewCallID(""), Tool: e.ToolName, Freeform: e.Freeform}
	switch {
	case e.Freeform:
		call.Arguments = freeformText(input)
	case input.Kind() == '{':
		call.Arguments = string(input)
	default:
		call.Arguments = "{}"
	}
	return call
}

// Signature is equal for two inputs that the CLI would send as the same
// arguments. A tools/call carries no id, so this is all there is to match on.
func Signature(input jsontext.Value) string {
	if input.Kind() != '{' {
		return "{}"
	}
	canonical := input.Clone()
	_ = canonical.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // left as it is on failure
	return string(canonical)
}

// freeformText also takes a bare string, or a lone string under another key.
func freeformText(input jsontext.Value) string {
	var text string
	if acp.Decode(input, &text) == nil {
		return text
	}
	var fields map[string]jsontext.Value
	_ = acp.Decode(input, &fields) // no fields: the tool itself will object
	for name, value := range fields {
		if (name == "input" || len(fields) == 1) && acp.Decode(value, &text) == nil {
			return text
		}
	}
	return string(input)
}
