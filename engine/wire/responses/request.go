// Package responses translates between OpenAI's Responses API and package turn. It
// does no I/O.
package responses

import (
	"cmp"
	"encoding/json/jsontext"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// maxNamespaceHelp bounds a text that is repeated for every tool of a namespace.
const maxNamespaceHelp = 64 << 10

type requestBody struct {
	Model        string    `json:"model"`
	Stream       bool      `json:"stream"`
	Generate     *bool     `json:"generate"`
	Store        *bool     `json:"store"`
	Instructions string    `json:"instructions"`
	Input        wire.List `json:"input"`
	Tools        wire.Span `json:"tools"`
	ToolChoice   choice    `json:"tool_choice"`
	Parallel     *bool     `json:"parallel_tool_calls"`
	Previous     string    `json:"previous_response_id"`
	Reasoning    struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	Text struct {
		Format struct {
			Type   string         `json:"type"`
			Schema jsontext.Value `json:"schema"`
		} `json:"format"`
	} `json:"text"`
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
	r := &wire.Request{Stream: in.Stream, DryRun: in.Generate != nil && !*in.Generate,
		Conversation: conversation, After: in.Previous, Model: in.Model, Effort: in.Reasoning.Effort,
		Client:       turn.Client{Repair: RepairNumbers},
		Traits:       turn.Traits{ExactEffort: true, NoForcedSteps: true, WholeMessages: true},
		Instructions: in.Instructions, History: history, Choice: in.ToolChoice.Choice}
	if in.Store == nil || *in.Store {
		r.ReplyID = newResponseID()
	}
	r.Choice.Single = in.Parallel != nil && !*in.Parallel
	if tools := in.Input.Locate(in.Tools).In(body); tools != nil {
		r.Tools = turn.Defer(tools, 0, decodeTools)
	}
	r.Schema, err = wire.OutputSchema(in.Text.Format.Type, in.Text.Format.Schema, "text.format", "schema")
	return r, err
}
