// Package responses translates between OpenAI's Responses API and package turn. It
// does no I/O.
package responses

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// maxNamespaceHelp bounds a text that is repeated for every tool of a namespace.
const maxNamespaceHelp = 64 << 10

type requestBody struct {
	Model        string     `json:"model"`
	Stream       bool       `json:"stream"`
	Generate     *bool      `json:"generate"`
	Store        *bool      `json:"store"`
	Instructions string     `json:"instructions"`
	Input        wire.List  `json:"input"`
	Tools        wire.Tools `json:"tools"`
	ToolChoice   choice     `json:"tool_choice"`
	Parallel     *bool      `json:"parallel_tool_calls"`
	Previous     wire.Name  `json:"previous_response_id"`
	Reasoning    struct {
		Effort  wire.Name `json:"effort"`
		Summary wire.Name `json:"summary"`
	} `json:"reasoning"`
	Text struct {
		Format textFormat `json:"format"`
	} `json:"text"`
	MaxOutput    *float64             `json:"max_output_tokens"`
	MaxToolCalls *int                 `json:"max_tool_calls"` // of hosted tools
	Include      wire.Bounded[string] `json:"include"`
	wire.Randomness

	// These are only repeated in the response.
	Metadata wire.Span `json:"metadata"`
	CacheKey wire.Name `json:"prompt_cache_key"`
	SafetyID wire.Name `json:"safety_identifier"`

	// These are only refused.
	Conversation wire.Given `json:"conversation"`
	Prompt       wire.Given `json:"prompt"`
	Background   wire.Given `json:"background"`
	Moderation   wire.Given `json:"moderation"`
	wire.Odds
}

func (in *requestBody) unhonoured() error {
	return cmp.Or(
		in.Conversation.Refuse("conversation"), in.Prompt.Refuse("prompt"), in.Background.Refuse("background"),
		in.Moderation.Refuse("moderation"), in.RefuseOdds(), in.Tools.Refuse("function", "custom", "namespace"),
		wire.Given(slices.Contains(in.Include, "message.output_text.logprobs")).Refuse("logprobs in include"),
	)
}

// A Format is the API as its specification has it.
type Format struct {
	wire.OpenAI
	scanner *wire.Scanner
}

// NewFormat returns the format for one server.
func NewFormat() Format {
	return Format{scanner: wire.NewScanner(func(item []byte, _ int) ([]wire.Piece, error) {
		return []wire.Piece{{Span: wire.Whole(item), Decode: decodeItem}}, nil
	})}
}

// Parse scans body once. History items and tools are only marked out and hashed,
// so the result points into body until it is no longer used.
func (f Format) Parse(conversation string, body []byte) (*wire.Request, error) {
	var in requestBody
	history, err := f.scanner.Scan(conversation, body, &in, &in.Input)
	if in.Input.Text != nil {
		history = turn.HistoryOf(turn.Message(turn.User, *in.Input.Text))
	}
	if err = cmp.Or(err, wire.CheckName(in.Model, "model")); err != nil {
		return nil, err
	}
	if len(history) == 0 {
		return nil, wire.Invalid("input is missing or empty")
	}
	search, err := in.searching(body)
	if err != nil {
		return nil, err
	}
	in.ToolChoice.Single = in.Parallel != nil && !*in.Parallel
	r := &wire.Request{Stream: in.Stream, DryRun: in.Generate != nil && !*in.Generate, Unhonoured: in.unhonoured(),
		Conversation: conversation, After: string(in.Previous), Private: in.Store != nil && !*in.Store,
		Model: in.Model, Effort: string(in.Reasoning.Effort),
		Client:       turn.Client{Repair: RepairNumbers},
		Traits:       turn.Traits{ExactEffort: true, WholeMessages: true},
		Instructions: in.Instructions, History: history, Choice: in.ToolChoice.Choice, Search: search, Sources: in.wantsSources()}
	r.Repeat = func(whole bool) jsontext.Value { return in.repeat(r, body, whole) }
	if !r.Private {
		r.ReplyID = newResponseID()
	}
	if tools := in.Input.Locate(in.Tools.Span).In(body); tools != nil {
		r.Tools = turn.Defer(tools, 0, decodeTools)
	}
	if r.Sampling, err = in.Sampling(2, in.MaxOutput, "max_output_tokens"); err != nil {
		return nil, err
	}
	r.Schema, err = wire.OutputSchema(in.Text.Format.Type, in.Text.Format.Schema, "text.format", "schema")
	return r, err
}
