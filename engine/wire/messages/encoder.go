package messages

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

type message struct {
	ID          string  `json:"id"`
	Type        string  `json:"type"`
	Role        string  `json:"role"`
	Model       string  `json:"model"`
	Content     []block `json:"content"`
	stop        `json:",embed"`
	Usage       usage     `json:"usage"`
	Diagnostics wire.Null `json:"diagnostics"`
}

type stop struct {
	Reason    *string   `json:"stop_reason"`
	Sequence  *string   `json:"stop_sequence"`
	Details   *refusal  `json:"stop_details"`
	Container wire.Null `json:"container"`
}

type refusal struct {
	Type        string    `json:"type"`
	Category    wire.Null `json:"category"`
	Explanation wire.Null `json:"explanation"`
}

type usage struct {
	Input     int64 `json:"input_tokens"`
	CacheRead int64 `json:"cache_read_input_tokens"`
	CacheMade int64 `json:"cache_creation_input_tokens"`
	Output    int64 `json:"output_tokens"`

	OutputDetails *outputDetails `json:"output_tokens_details"`
	CacheDetails  wire.Null      `json:"cache_creation"`
	ServerTools   *serverTools   `json:"server_tool_use"`
	ServiceTier   wire.Null      `json:"service_tier"`
	Region        wire.Null      `json:"inference_geo"`
	Speed         wire.Null      `json:"speed"`
}

type outputDetails struct {
	Thinking int64 `json:"thinking_tokens"`
}

// A block has the members of every block, and of every delta to one.
type block struct {
	Type      string         `json:"type"`
	Text      *string        `json:"text,omitzero"`
	Thinking  *string        `json:"thinking,omitzero"`
	Signature *string        `json:"signature,omitzero"`
	ID        string         `json:"id,omitzero"`
	Name      string         `json:"name,omitzero"`
	Input     jsontext.Value `json:"input,omitzero"`
	JSON      *string        `json:"partial_json,omitzero"`
	CallID    string         `json:"tool_use_id,omitzero"`
	Content   jsontext.Value `json:"content,omitzero"`
	Caller    jsontext.Value `json:"caller,omitzero"`
	Citations jsontext.Value `json:"citations,omitzero"`
}

// An event is any but the one that ends a message, whose delta has another shape.
type event struct {
	Type    string   `json:"type"`
	Message *message `json:"message,omitzero"`
	Index   *int     `json:"index,omitzero"`
	Block   *block   `json:"content_block,omitzero"`
	Delta   *block   `json:"delta,omitzero"`
}

type encoder struct {
	stream, reasoning bool
	out               bytes.Buffer
	message           message
	searches          int
	open              bool // a block is in progress
}

// Encoder starts a response.
func (Format) Encoder(req *wire.Request) wire.Encoder {
	e := &encoder{stream: req.Stream, reasoning: req.Reasoning, message: message{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: req.Model,
	}}
	e.emit(event{Type: "message_start", Message: &e.message})
	return e
}

func (e *encoder) Take() []byte { return e.out.Next(e.out.Len()) }

func (e *encoder) Heartbeat() { e.emit(event{Type: "ping"}) }

func (e *encoder) Add(ev turn.Event) {
	it := cmp.Or(ev.Item, &turn.Item{Kind: ev.Kind})
	switch {
	case ev.End != nil:
		e.end(ev.End)
		return
	case it.Search != nil:
		e.addSearch(it.Search)
		return
	case it.Kind == turn.Reasoning && !e.reasoning:
		return
	}
	index := len(e.message.Content)
	if !e.open {
		e.open, ev.Delta = true, ev.Delta+it.Text()+it.Arguments
		e.emit(event{Type: "content_block_start", Index: &index, Block: new(blockFor(*it, "", "{}"))})
	}
	if ev.Delta != "" {
		e.emit(event{Type: "content_block_delta", Index: &index, Delta: new(deltaFor(it.Kind, ev.Delta))})
	}
	if ev.Item != nil {
		e.emit(event{Type: "content_block_stop", Index: &index})
		e.open, e.message.Content = false, append(e.message.Content, blockFor(*it, it.Text(), it.Arguments))
	}
}

// direct is the caller of every tool.
var direct = jsontext.Value(`{"type":"direct"}`)

func blockFor(it turn.Item, text, input string) block {
	switch it.Kind {
	case turn.Call:
		return block{Type: "tool_use", ID: it.CallID, Name: it.Tool.Name, Input: jsontext.Value(input), Caller: direct}
	case turn.Reasoning:
		return block{Type: "thinking", Thinking: &text, Signature: new("")}
	default:
		return block{Type: "text", Text: &text, Citations: jsontext.Value("null")}
	}
}

func deltaFor(kind turn.Kind, text string) block {
	switch kind {
	case turn.Call:
		return block{Type: "input_json_delta", JSON: &text}
	case turn.Reasoning:
		return block{Type: "thinking_delta", Thinking: &text}
	default:
		return block{Type: "text_delta", Text: &text}
	}
}

var stopReasons = map[turn.Stop]string{turn.StopMaxTokens: "max_tokens", turn.StopRefusal: "refusal"}

func (e *encoder) end(end *turn.End) {
	if end.Failure != nil { // only a stream gets this far with one
		wire.Emit(&e.out, "error", errorOf(end.Failure))
		return
	}
	m := &e.message
	m.Reason = new(cmp.Or(stopReasons[end.Stop], "end_turn"))
	switch {
	case slices.ContainsFunc(m.Content, func(b block) bool { return b.Type == "tool_use" }):
		m.Reason = new("tool_use")
	case end.Sequence != "":
		m.Reason, m.Sequence = new("stop_sequence"), &end.Sequence
	case end.Stop == turn.StopRefusal:
		m.Details = &refusal{Type: "refusal"}
	}
	if u := end.Usage; u != nil {
		m.Usage = usage{Input: u.FreshInput, CacheRead: u.CachedInput, Output: u.Output, OutputDetails: &outputDetails{u.Reasoning}}
	}
	if e.searches > 0 {
		m.Usage.ServerTools = &serverTools{Searches: e.searches}
	}
	if !e.stream {
		wire.Marshal(&e.out, m)
		return
	}
	wire.Emit(&e.out, "message_delta", struct {
		Type  string `json:"type"`
		Delta stop   `json:"delta"`
		Usage usage  `json:"usage"`
	}{"message_delta", m.stop, m.Usage})
	e.emit(event{Type: "message_stop"})
}

func (e *encoder) emit(ev event) {
	if e.stream {
		wire.Emit(&e.out, ev.Type, &ev)
	}
}
