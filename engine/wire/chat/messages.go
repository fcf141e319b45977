package chat

import (
	"encoding/json/jsontext"
	"fmt"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

type decoder = func(raw []byte, index int) (turn.Item, error)

var (
	decodeUser, decodeDeveloper, decodeReasoning = partOf(turn.User), partOf(turn.Developer), partOf(turn.Reasoning)
	decodeAnswer                                 = contentOf(turn.Assistant)
)

func pathOf(index int) string { return fmt.Sprintf("messages[%d]", index) }

// split makes an item of each part of what the user says, since a client may add a
// part to a message and take it away again.
func split(message []byte, index int) (pieces []wire.Piece, err error) {
	var in struct {
		Role      string     `json:"role"`
		Content   wire.Span  `json:"content"`
		Reasoning wire.Span  `json:"reasoning_content"`
		Calls     wire.Spans `json:"tool_calls"`
	}
	if err := wire.Decode(message, &in, pathOf(index)); err != nil {
		return nil, err
	}
	add := func(at wire.Span, decode decoder) {
		if len(at.In(message)) > len(`""`) { // or else it is empty
			pieces = append(pieces, wire.Piece{Span: at, Decode: decode})
		}
	}
	switch in.Role {
	case "tool":
		add(wire.Whole(message), decodeResult)
	case "assistant":
		add(in.Reasoning, decodeReasoning)
		add(in.Content, decodeAnswer)
		for _, call := range in.Calls {
			add(call, decodeCall)
		}
	case "user", "system", "developer":
		var parts wire.Spans
		if in.Content.In(message) == nil || wire.Decode(in.Content.In(message), &parts, "") != nil {
			return nil, wire.Invalid("%s.content must be a string or a list of parts", pathOf(index))
		}
		decode := decodeDeveloper
		if in.Role == "user" {
			decode = decodeUser
		}
		for _, part := range parts {
			add(part.Within(in.Content), decode)
		}
	default:
		return nil, wire.Invalid("%s.role must be system, developer, user, assistant or tool", pathOf(index))
	}
	return pieces, nil
}

func partOf(speaker turn.Kind) decoder {
	return func(raw []byte, index int) (turn.Item, error) {
		part, err := readPart(raw, index)
		return turn.Item{Kind: speaker, Parts: []turn.Part{part}, Lax: true}, err
	}
}

func contentOf(speaker turn.Kind) decoder {
	return func(raw []byte, index int) (turn.Item, error) {
		it := turn.Item{Kind: speaker, Lax: true}
		var parts wire.Spans
		err := wire.Decode(raw, &parts, pathOf(index)+".content")
		for i := 0; i < len(parts) && err == nil; i++ {
			var part turn.Part
			part, err = readPart(parts[i].In(raw), index)
			it.Parts = append(it.Parts, part)
		}
		return it, err
	}
}

func readPart(raw []byte, index int) (part turn.Part, err error) {
	path := pathOf(index) + ".content"
	if jsontext.Value(raw).Kind() == '"' {
		err = wire.Decode(raw, &part.Text, path)
		return part, err
	}
	var in struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
	}
	switch err = wire.Decode(raw, &in, path); {
	case err != nil:
	case in.Type == "text":
		part.Text = in.Text
	case in.Type == "image_url" || in.Type == "file" || in.Type == "input_audio":
		part.Attachment = wire.Image(in.Image.URL)
	default:
		part.Text = wire.Readable(raw)
	}
	return part, err
}

func decodeCall(raw []byte, index int) (turn.Item, error) {
	var in toolCall
	err := wire.Decode(raw, &in, pathOf(index)+".tool_calls")
	if err == nil && in.ID == "" {
		err = wire.Invalid("%s has a tool call with no id", pathOf(index))
	}
	return turn.Item{Kind: turn.Call, CallID: in.ID, Tool: turn.ToolName{Name: in.Function.Name}, Arguments: in.Function.Arguments, Lax: true}, err
}

func decodeResult(raw []byte, index int) (turn.Item, error) {
	var in struct {
		CallID  string    `json:"tool_call_id"`
		Content wire.Span `json:"content"`
	}
	it := turn.Item{Kind: turn.Output, Lax: true}
	err := wire.Decode(raw, &in, pathOf(index))
	switch content := in.Content.In(raw); {
	case err != nil:
	case in.CallID == "":
		err = wire.Invalid("%s.tool_call_id is missing", pathOf(index))
	case content != nil:
		it, err = contentOf(turn.Output)(content, index)
	}
	it.CallID = in.CallID
	return it, err
}
