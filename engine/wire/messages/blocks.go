package messages

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

type decoder = func(raw []byte, index int) (turn.Item, error)

var (
	decodeSystem = blockOf(turn.Developer, "system[%d]")
	roles        = map[string]decoder{
		"user":      blockOf(turn.User, "messages[%d].content"),
		"assistant": blockOf(turn.Assistant, "messages[%d].content"),
		"system":    blockOf(turn.Developer, "messages[%d].content"),
	}
)

// split makes an item of each block, so that it matters nothing which blocks a
// client puts together in one message.
func split(message []byte, index int) ([]wire.Piece, error) {
	var in struct {
		Role    string     `json:"role"`
		Content wire.Spans `json:"content"`
	}
	switch err := wire.Decode(message, &in, fmt.Sprintf("messages[%d]", index)); {
	case err != nil:
		return nil, err
	case roles[in.Role] == nil:
		return nil, wire.Invalid("messages[%d].role must be user, assistant or system", index)
	case in.Content == nil:
		return nil, wire.Invalid("messages[%d].content is missing", index)
	}
	pieces := make([]wire.Piece, len(in.Content))
	for i, at := range in.Content {
		pieces[i] = wire.Piece{Span: at, Decode: roles[in.Role]}
	}
	return pieces, nil
}

// inputBlock has the members of every type of block that we read.
type inputBlock struct {
	Type     string         `json:"type"`
	Text     string         `json:"text"`
	Thinking string         `json:"thinking"`
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Input    jsontext.Value `json:"input"`
	CallID   string         `json:"tool_use_id"`
	IsError  bool           `json:"is_error"`
	Content  wire.Spans     `json:"content"`
	Source   struct {
		Type string `json:"type"`
		MIME string `json:"media_type"`
		Data string `json:"data"`
	} `json:"source"`
}

var knownBlocks = []string{"", "text", "thinking", "image", "document", "tool_use", "tool_result"}

// readBlock takes a bare string for text. A type that we do not know may give our
// members other shapes, and only its name is read.
func readBlock(raw []byte, path string) (in inputBlock, err error) {
	if jsontext.Value(raw).Kind() == '"' {
		in.Type, err = "text", wire.Decode(raw, &in.Text, path)
		return in, err
	}
	if err = wire.Decode(raw, &in, path); err != nil {
		var head struct {
			Type string `json:"type"`
		}
		if wire.Decode(raw, &head, path) == nil && !slices.Contains(knownBlocks, head.Type) {
			return inputBlock{Type: head.Type}, nil
		}
	} else if in.Type == "" {
		err = wire.Invalid("%s has a block with no type", path)
	}
	return in, err
}

func blockOf(speaker turn.Kind, pathFormat string) decoder {
	return func(raw []byte, index int) (it turn.Item, err error) {
		path := fmt.Sprintf(pathFormat, index)
		in, err := readBlock(raw, path)
		switch {
		case err != nil:
		case in.Type == "text" || in.Type == "image" || in.Type == "document":
			it = turn.Item{Kind: speaker, Parts: []turn.Part{in.part(raw)}}
		case strings.HasSuffix(in.Type, "thinking"), in.isSearch():
			it = turn.Message(turn.Reasoning, in.Thinking)
		case in.Type == "tool_use":
			it, err = in.call(path)
		case in.Type == "tool_result":
			it, err = in.result(raw, path)
		case speaker == turn.Assistant: // the work of a tool of Anthropic's own
			it = turn.Item{Kind: turn.Foreign, CallID: cmp.Or(in.ID, in.CallID)}
		default:
			it = wire.Context(in.Type, []turn.Part{in.part(raw)})
		}
		it.Lax = true
		return it, err
	}
}

func (in inputBlock) isSearch() bool {
	return in.Type == "server_tool_use" && in.Name == searchName || in.Type == "web_search_tool_result"
}

func (in inputBlock) part(raw []byte) turn.Part {
	switch {
	case in.Type == "text":
		return turn.Part{Text: in.Text}
	case in.Type == "image":
		return turn.Part{Attachment: wire.Image("data:" + in.Source.MIME + ";" + in.Source.Type + "," + in.Source.Data)}
	case in.Type == "document" && in.Source.Type == "text":
		return turn.Part{Text: in.Source.Data}
	case in.Type == "document" && in.Source.Type != "content":
		return turn.Part{Attachment: &turn.Attachment{}}
	default:
		return turn.Part{Text: wire.Readable(raw)}
	}
}

func (in inputBlock) call(path string) (turn.Item, error) {
	if in.ID == "" {
		return turn.Item{}, wire.Invalid("%s has a tool_use with no id", path)
	}
	return turn.Item{Kind: turn.Call, CallID: in.ID, Tool: turn.ToolName{Name: in.Name}, Arguments: string(in.Input)}, nil
}

func (in inputBlock) result(raw []byte, path string) (turn.Item, error) {
	it := turn.Item{Kind: turn.Output, CallID: in.CallID}
	if in.CallID == "" {
		return it, wire.Invalid("%s has a tool_result with no tool_use_id", path)
	}
	if in.IsError {
		it.Cue, it.Parts = turn.Errored, []turn.Part{{Text: "The tool failed:"}}
	}
	for _, at := range in.Content {
		inner, err := readBlock(at.In(raw), path)
		if err != nil {
			return it, err
		}
		it.Parts = append(it.Parts, inner.part(at.In(raw)))
	}
	return it, nil
}
