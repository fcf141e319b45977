// Package chat translates between OpenAI's Chat Completions API and package turn. It
// does no I/O.
package chat

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Format is the API as its specification has it.
type Format struct {
	wire.OpenAI
	scanner *wire.Scanner
}

// NewFormat returns the format for one server.
func NewFormat() Format { return Format{scanner: wire.NewScanner(split)} }

type requestBody struct {
	Model   string `json:"model"`
	Stream  bool   `json:"stream"`
	Store   *bool  `json:"store"`
	Options struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages  wire.List              `json:"messages"`
	Tools     wire.Tools             `json:"tools"`
	Choice    jsontext.Value         `json:"tool_choice"`
	Parallel  *bool                  `json:"parallel_tool_calls"`
	Effort    string                 `json:"reasoning_effort"`
	Choices   int                    `json:"n"`
	Stop      jsontext.Value         `json:"stop"`
	Functions wire.Bounded[struct{}] `json:"functions"`
	Format    struct {
		Type  string `json:"type"`
		Named struct {
			Schema jsontext.Value `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
	Search         jsontext.Value `json:"web_search_options"`
	MaxOutput      *float64       `json:"max_completion_tokens"`
	OlderMaxOutput *float64       `json:"max_tokens"`
	wire.Randomness

	// These are only refused.
	Logprobs   wire.Given           `json:"logprobs"`
	LogitBias  wire.Given           `json:"logit_bias"`
	Seed       *float64             `json:"seed"`
	Audio      wire.Given           `json:"audio"`
	Moderation wire.Given           `json:"moderation"`
	Modalities wire.Bounded[string] `json:"modalities"`
	wire.Odds
}

func (in *requestBody) unhonoured() error {
	return cmp.Or(
		in.Logprobs.Refuse("logprobs"), in.LogitBias.Refuse("logit_bias"), wire.Given(in.Seed != nil).Refuse("seed"), in.RefuseOdds(),
		wire.Given(slices.Contains(in.Modalities, "audio")).Refuse("audio in modalities"), in.Audio.Refuse("audio"),
		in.Moderation.Refuse("moderation"), in.Tools.Refuse("function"),
	)
}

func (in *requestBody) sampling() (turn.Sampling, error) {
	if in.MaxOutput == nil {
		return in.Sampling(2, in.OlderMaxOutput, "max_tokens")
	}
	return in.Sampling(2, in.MaxOutput, "max_completion_tokens")
}

// searching is for a free choice only. The search is no tool here, so no other includes it.
func (in *requestBody) searching(choice turn.Choice) (turn.Searching, error) {
	if in.Search.Kind() != '{' || choice.None || choice.Required || len(choice.Only) > 0 {
		return turn.Searching{}, nil
	}
	return wire.SearchingOf(in.Search, "web_search_options")
}

// Parse reads a request.
func (f Format) Parse(conversation string, body []byte) (*wire.Request, error) {
	var in requestBody
	history, err := f.scanner.Scan(conversation, body, &in, &in.Messages)
	switch err = cmp.Or(err, wire.CheckName(in.Model, "model")); {
	case err != nil:
		return nil, err
	case len(history) == 0:
		return nil, wire.Invalid("messages is missing or empty")
	case in.Choices > 1:
		return nil, wire.Invalid("n must be 1, because each further choice would be paid for again")
	case len(in.Functions) > 0:
		return nil, wire.Invalid("functions is not supported, so give them as tools")
	}
	r := &wire.Request{Stream: in.Stream, Usage: in.Options.Usage, Private: in.Store != nil && !*in.Store, Unhonoured: in.unhonoured(),
		Conversation: conversation, Echo: turn.Flat, Model: in.Model, Effort: in.Effort, History: history}
	if tools := in.Messages.Locate(in.Tools.Span).In(body); tools != nil {
		r.Tools = turn.Defer(tools, 0, decodeTools)
	}
	if r.Choice, err = choiceOf(in.Choice); err != nil {
		return nil, err
	}
	if r.Stops, err = stopsOf(in.Stop); err != nil {
		return nil, err
	}
	if r.Sampling, err = in.sampling(); err != nil {
		return nil, err
	}
	if r.Search, err = in.searching(r.Choice); err != nil {
		return nil, err
	}
	r.Choice.Single = in.Parallel != nil && !*in.Parallel
	r.Schema, err = wire.OutputSchema(in.Format.Type, in.Format.Named.Schema, "response_format", "json_schema.schema")
	return r, err
}

// stopsOf takes one sequence, or a list.
func stopsOf(raw jsontext.Value) ([]string, error) {
	if raw == nil {
		return nil, nil
	}
	if raw.Kind() == '"' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var stops wire.Bounded[string]
	if err := wire.Decode(raw, &stops, "stop"); err != nil {
		return nil, err
	}
	return stops, wire.CheckStops(stops, "stop")
}

// A function is a tool, or a choice of one.
type function struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  jsontext.Value `json:"parameters"`
	} `json:"function"`
}

func choiceOf(raw jsontext.Value) (turn.Choice, error) {
	switch string(raw) {
	case "", "null", `"auto"`:
		return turn.Choice{}, nil
	case `"none"`:
		return turn.Choice{None: true}, nil
	case `"required"`:
		return turn.Choice{Required: true}, nil
	}
	var in struct {
		function `json:",embed"`
		Allowed  struct {
			Mode  string                 `json:"mode"`
			Tools wire.Bounded[function] `json:"tools"`
		} `json:"allowed_tools"`
	}
	if wire.Decode(raw, &in, "tool_choice") != nil || in.Function.Name == "" && len(in.Allowed.Tools) == 0 {
		return turn.Choice{}, wire.Invalid("tool_choice must be auto, none, required, a function or allowed_tools")
	}
	if in.Function.Name != "" {
		return turn.Choice{Required: true, Only: []turn.ToolName{{Name: in.Function.Name}}}, nil
	}
	choice := turn.Choice{Required: in.Allowed.Mode == "required"}
	for _, tool := range in.Allowed.Tools {
		choice.Only = append(choice.Only, turn.ToolName{Name: tool.Function.Name})
	}
	return choice, nil
}

func decodeTools(raw []byte, _ int) ([]turn.Tool, error) {
	var (
		list wire.ToolList
		in   wire.Bounded[function]
	)
	err := wire.Decode(raw, &in, "tools")
	for i := 0; i < len(in) && err == nil; i++ {
		if f := in[i].Function; in[i].Type == "" || in[i].Type == "function" {
			err = list.Add(turn.Tool{Name: f.Name, Description: f.Description}, f.Parameters, fmt.Sprintf("tools[%d].function", i), "parameters")
		}
	}
	return list.Tools, err
}
