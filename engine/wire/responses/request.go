// Package responses translates between OpenAI's Responses API, as Codex speaks
// it, and package turn. It does no I/O.
package responses

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/turn"
)

// Limits on a request, far above what fits a model's context.
const (
	MaxBodyBytes = 64 << 20
	MaxItems     = 100_000
	MaxTools     = 4096
	// These texts are repeated, in every heartbeat or for every tool of a
	// namespace, so the body's limit does not bound what they cost.
	maxName          = 1 << 10
	maxNamespaceHelp = 64 << 10
)

// Lone surrogates turn up in tool output that a client cut by UTF-16 length.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A Request is a turn.Request with what only this API knows of it.
type Request struct {
	turn.Request
	Stream bool
	// DryRun asks for no output at all.
	DryRun bool
}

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
func Parse(header http.Header, body []byte) (*Request, error) {
	req, _, err := parse(header, body, nil)
	return req, err
}

// parse passes over the known items, and returns where all the items lie.
func parse(header http.Header, body []byte, known []span) (*Request, []span, error) {
	wire := requestBody{Input: input{gap: gap{known}}}
	if err := decode(wire.Input.gap.cut(body), &wire, ""); err != nil {
		return nil, nil, err
	}
	req, err := wire.request(body)
	if err == nil {
		err = req.identify(header)
	}
	return req, wire.Input.items, err
}

func (wire *requestBody) request(body []byte) (*Request, error) {
	switch {
	case wire.Model == "":
		return nil, invalid("model is missing")
	case len(wire.Model) > maxName:
		return nil, invalid("model is longer than %d bytes", maxName)
	case len(wire.Input.items) == 0 && wire.Input.text == nil:
		return nil, invalid("input is missing or empty")
	case wire.Previous != "":
		return nil, invalid("previous_response_id is not supported; send the whole history with a thread-id header")
	}
	r := &Request{Stream: wire.Stream, DryRun: wire.Generate != nil && !*wire.Generate}
	r.Request = turn.Request{
		Model: wire.Model, Effort: wire.Reasoning.Effort, Instructions: wire.Instructions,
		History: wire.Input.history(body), Choice: wire.ToolChoice.Choice,
	}
	r.Choice.Single = wire.Parallel != nil && !*wire.Parallel
	if wire.Tools.end > 0 {
		at := wire.Input.gap.restore(nil, wire.Tools)[0]
		r.Tools = turn.Defer(body[at.start:at.end], 0, decodeTools)
	}
	var err error
	r.Schema, err = wire.Text.Format.schema()
	return r, err
}

// conversationOf puts the thread id first, because sub-agents share their
// parent's session id.
func conversationOf(header http.Header) string {
	return cmp.Or(header.Get("thread-id"), header.Get("session-id"))
}

// identify reads who is asking, and why, from Codex's headers.
func (r *Request) identify(header http.Header) error {
	var meta struct {
		Kind       string `json:"request_kind"`
		Source     string `json:"thread_source"`
		ForkedFrom string `json:"forked_from_thread_id"`
		Parent     string `json:"parent_thread_id"`
		Turn       string `json:"turn_id"`
	}
	const name = "x-codex-turn-metadata"
	if text := header.Get(name); text != "" && decode([]byte(text), &meta, name) != nil {
		return invalid("the %s header is not the JSON object that Codex sends", name)
	}
	r.Conversation, r.Turn = conversationOf(header), meta.Turn
	r.Parent = cmp.Or(meta.ForkedFrom, meta.Parent, header.Get("x-codex-parent-thread-id"))
	switch {
	case meta.Source == "thread_title":
		r.Purpose = turn.Title
	case meta.Kind == "memory" || meta.Source == "memory_consolidation":
		r.Purpose = turn.Memory
	case meta.Kind == "prewarm":
		r.Purpose = turn.Prewarm
	case meta.Source == "system":
		r.Purpose = turn.Recap
	case meta.Kind == "compaction":
		r.Purpose, r.Choice = turn.Compaction, turn.Choice{None: true}
	}
	return nil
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
			return turn.Failf(turn.TooLarge, "The request has more than %d input items, so start a new conversation.", MaxItems)
		}
		var item span
		if err := item.UnmarshalJSONFrom(d); err != nil {
			return err
		}
		in.items = in.gap.restore(in.items, item)
		return nil
	})
}
