// Package responses translates between OpenAI's Responses API and package
// turn. It does no I/O.
package responses

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// Limits on a request, far above what fits a model's context.
const (
	MaxItems = 100_000
	MaxTools = 4096
	// These texts are repeated, in every heartbeat or for every tool of a
	// namespace, so the body's limit does not bound what they cost.
	maxName          = 1 << 10
	maxNamespaceHelp = 64 << 10
)

// Lone surrogates turn up in tool output that a client cut by UTF-16 length.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type requestBody struct {
	Model        string `json:"model"`
	Stream       bool   `json:"stream"`
	Generate     *bool  `json:"generate"`
	Instructions string `json:"instructions"`
	Input        input  `json:"input"`
	Tools        span   `json:"tools"`
	ToolChoice   choice `json:"tool_choice"`
	Parallel     *bool  `json:"parallel_tool_calls"`
	Previous     string `json:"previous_response_id"`
	Reasoning    struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	Text struct {
		Format format `json:"format"`
	} `json:"text"`
}

// Parse scans body once. History items and tools are only marked out and
// hashed, so the result points into body until it is no longer used.
func Parse(body []byte) (*wire.Request, error) {
	req, _, err := parse(body, nil)
	return req, err
}

// parse passes over the known items, and returns where all the items lie.
func parse(body []byte, known []span) (*wire.Request, []span, error) {
	in := requestBody{Input: input{gap: gap{known}}}
	if err := decode(in.Input.gap.cut(body), &in, ""); err != nil {
		return nil, nil, err
	}
	req, err := in.request(body)
	return req, in.Input.items, err
}

func (in *requestBody) request(body []byte) (*wire.Request, error) {
	switch {
	case in.Model == "":
		return nil, invalid("model is missing")
	case len(in.Model) > maxName:
		return nil, invalid("model is longer than %d bytes", maxName)
	case len(in.Input.items) == 0 && in.Input.text == nil:
		return nil, invalid("input is missing or empty")
	case in.Previous != "":
		return nil, invalid("previous_response_id is not supported; send the whole history with a thread-id header")
	}
	r := &wire.Request{Stream: in.Stream, DryRun: in.Generate != nil && !*in.Generate}
	r.Request = turn.Request{
		Model: in.Model, Effort: in.Reasoning.Effort, Instructions: in.Instructions,
		History: in.Input.history(body), Choice: in.ToolChoice.Choice,
	}
	r.Choice.Single = in.Parallel != nil && !*in.Parallel
	if in.Tools.end > 0 {
		at := in.Input.gap.restore(nil, in.Tools)[0]
		r.Tools = turn.Defer(body[at.start:at.end], 0, decodeTools)
	}
	var err error
	r.Schema, err = in.Text.Format.schema()
	return r, err
}

// input splits the history without decoding it.
type input struct {
	gap   gap
	items []span
	text  *string // in place of items
}

func (in *input) history(body []byte) turn.History {
	if in.text != nil {
		return turn.HistoryOf(turn.Message(turn.User, *in.text))
	}
	history := make(turn.History, len(in.items))
	for i, at := range in.items {
		history[i] = turn.Defer(body[at.start:at.end], i, decodeItem)
	}
	return history
}

func (*input) Shape() string { return "a string or a list of items" }

func (in *input) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	in.items, in.text = make([]span, 0, len(in.gap.items)+16), nil
	if d.PeekKind() == '"' {
		text, err := d.ReadToken()
		if err == nil {
			in.text = new(text.String())
		}
		return err
	}
	return each(d, func(int) error {
		if len(in.items) == MaxItems {
			return turn.ErrTooLarge.Saying("The request has more than %d input items, so send less at once.", MaxItems)
		}
		var item span
		if err := item.UnmarshalJSONFrom(d); err != nil {
			return err
		}
		in.items = in.gap.restore(in.items, item)
		return nil
	})
}
