package responses

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"gateway/engine/wire"
)

// An echo is the members of a response that repeat its request.
type echo struct {
	Instructions *string        `json:"instructions"`
	Tools        []echoedTool   `json:"tools"`
	ToolChoice   any            `json:"tool_choice"` // a mode, or a choiceObject
	Metadata     jsontext.Value `json:"metadata"`
	Text         struct {
		Format textFormat `json:"format"`
	} `json:"text"`
	Reasoning struct {
		Effort  *wire.Name `json:"effort"`
		Summary *wire.Name `json:"summary"`
	} `json:"reasoning"`

	Previous     *wire.Name `json:"previous_response_id"`
	CacheKey     *wire.Name `json:"prompt_cache_key"`
	SafetyID     *wire.Name `json:"safety_identifier"`
	MaxOutput    *int       `json:"max_output_tokens"`
	MaxToolCalls *int       `json:"max_tool_calls"`
	Temperature  float64    `json:"temperature"`
	TopP         float64    `json:"top_p"`
	Parallel     bool       `json:"parallel_tool_calls"`
	Store        bool       `json:"store"`

	// These say how it was served, whatever was asked.
	Truncation       string  `json:"truncation"`
	ServiceTier      string  `json:"service_tier"`
	Background       bool    `json:"background"`
	TopLogprobs      int     `json:"top_logprobs"`
	PresencePenalty  float64 `json:"presence_penalty"`
	FrequencyPenalty float64 `json:"frequency_penalty"`
}

type echoedTool struct {
	Type        string         `json:"type"`
	Description jsontext.Value `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      *bool          `json:"strict"`
	Rest        jsontext.Value `json:",embed"`
}

type textFormat struct {
	Type        string         `json:"type"`
	Name        jsontext.Value `json:"name,omitzero"`
	Description jsontext.Value `json:"description,omitzero"`
	Schema      jsontext.Value `json:"schema,omitzero"`
	Strict      jsontext.Value `json:"strict,omitzero"`
}

// repeat encodes the echo. Unless it is whole, the members that can be long are left empty.
func (in *requestBody) repeat(r *wire.Request, body []byte, whole bool) jsontext.Value {
	e := echo{
		ToolChoice: in.ToolChoice.mode(), Metadata: jsontext.Value("{}"),
		Previous: orNull(in.Previous), CacheKey: orNull(in.CacheKey), SafetyID: orNull(in.SafetyID),
		MaxOutput: orNull(r.Sampling.MaxOutput), MaxToolCalls: in.MaxToolCalls,
		Temperature: *cmp.Or(in.Temperature, new(1.0)), TopP: *cmp.Or(in.TopP, new(1.0)),
		Parallel: !in.ToolChoice.Single, Store: !r.Private, Truncation: "disabled", ServiceTier: "default",
	}
	e.Reasoning.Effort, e.Reasoning.Summary = orNull(in.Reasoning.Effort), orNull(in.Reasoning.Summary)
	e.Text.Format.Type = "text"
	if whole && len(body)-in.Input.Size() <= wire.MaxEcho {
		in.complete(&e, body)
	}
	encoded, _ := json.Marshal(&e, wire.Lenient) // it is made of JSON that has been read
	return encoded
}

func (in *requestBody) complete(e *echo, body []byte) {
	e.Instructions = orNull(in.Instructions)
	if in.ToolChoice.object.Type != "" {
		e.ToolChoice = in.ToolChoice.object
	}
	if metadata := jsontext.Value(in.Input.Locate(in.Metadata).In(body)); metadata.Kind() == '{' {
		e.Metadata = metadata
	}
	if format := in.Text.Format; format.Type == "json_schema" {
		format.Description, format.Strict = orElse(format.Description, "null"), orElse(format.Strict, "false")
		e.Text.Format = format
	} else {
		e.Text.Format.Type = cmp.Or(format.Type, "text")
	}
	_ = json.Unmarshal(in.Input.Locate(in.Tools.Span).In(body), &e.Tools, wire.Lenient) // decodeTools reports any error
	e.Tools = slices.DeleteFunc(e.Tools, func(t echoedTool) bool { return !isCallers(t.Type) && t.Type != "namespace" })
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func orElse(value jsontext.Value, fallback string) jsontext.Value {
	if value == nil || value.Kind() == 'n' {
		return jsontext.Value(fallback)
	}
	return value
}
