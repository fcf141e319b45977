package responses

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// inputItem has the fields of every type of item that we read. An id counts only
// in a reference: Codex rewrites them, so they say nothing of content.
type inputItem struct {
	Type      string         `json:"type"`
	HasID     wire.Given     `json:"id"`
	Role      string         `json:"role"`
	Author    string         `json:"author"`
	Content   parts          `json:"content"`
	Summary   parts          `json:"summary"`
	Output    parts          `json:"output"`
	CallID    string         `json:"call_id"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Input     string         `json:"input"`
}

var roles = map[string]turn.Kind{
	"user": turn.User, "developer": turn.Developer, "system": turn.Developer, "assistant": turn.Assistant,
}

// hosted are the types of item that only another provider's servers make.
var hosted = []string{
	"compaction", "compaction_summary", "file_search_call", "image_generation_call",
	"code_interpreter_call", "mcp_call", "mcp_list_tools", "computer_call", "computer_call_output",
	"local_shell_call", "local_shell_call_output", "shell_call", "shell_call_output",
	"apply_patch_call", "apply_patch_call_output", "tool_search_call", "tool_search_output",
}

// readers are by type of item. Any other type is context.
var readers = map[string]func(inputItem, string) (turn.Item, error){
	"": inputItem.message, "message": inputItem.message, "reasoning": inputItem.reasoning, "web_search_call": inputItem.reasoning,
	"function_call": inputItem.call, "custom_tool_call": inputItem.call,
	"function_call_output": inputItem.output, "custom_tool_call_output": inputItem.output,
}

func decodeItem(raw []byte, index int) (turn.Item, error) {
	path := fmt.Sprintf("input[%d]", index)
	var in inputItem
	err := wire.Decode(raw, &in, path)
	if err != nil { // a type that we do not know may give our fields other shapes
		var head struct {
			Type string `json:"type"`
		}
		if wire.Decode(raw, &head, path) != nil || readers[head.Type] != nil {
			return turn.Item{}, err
		}
		in = inputItem{Type: head.Type}
	}
	switch read := readers[in.Type]; {
	case in.isReference():
		return decodeReference(raw, path)
	case read != nil:
		return read(in, path)
	case slices.Contains(hosted, in.Type):
		return turn.Item{Kind: turn.Foreign, CallID: in.CallID}, nil
	case in.Type == "agent_message" && in.Content != nil:
		return wire.Context(cmp.Or(in.Author, in.Type), in.Content), nil
	case in.Type == "additional_tools" || in.Type == "configuration_update": // settings, and no words
		return turn.Item{Kind: turn.Blank, Source: in.Type}, nil
	default:
		return wire.Context(in.Type, parts{{Text: wire.Readable(raw)}}), nil
	}
}

func (in inputItem) message(path string) (turn.Item, error) {
	switch kind, known := roles[in.Role]; {
	case in.Role == "":
		return turn.Item{}, wire.Invalid("%s.role must be user, developer, system or assistant", path)
	case in.Content == nil:
		return turn.Item{}, wire.Invalid("%s.content is missing", path)
	case !known:
		return wire.Context(in.Role, in.Content), nil
	default:
		return turn.Item{Kind: kind, Parts: in.Content}, nil
	}
}

func (in inputItem) reasoning(string) (turn.Item, error) {
	return turn.Item{Kind: turn.Reasoning, Parts: in.Summary}, nil
}

// output takes one that answers no call for context.
func (in inputItem) output(string) (turn.Item, error) {
	source := strings.TrimPrefix(in.Namespace+"."+in.Name, ".")
	if in.CallID == "" {
		return wire.Context(source, in.Output), nil
	}
	return turn.Item{Kind: turn.Output, CallID: in.CallID, Source: source, Parts: in.Output}, nil
}

func (in inputItem) call(path string) (turn.Item, error) {
	call := turn.Item{
		Kind: turn.Call, CallID: in.CallID, Tool: turn.ToolName{Namespace: in.Namespace, Name: in.Name},
		Arguments: in.Input, Freeform: in.Type == "custom_tool_call",
	}
	switch {
	case in.CallID == "":
		return call, wire.Invalid("%s.call_id is missing", path)
	case !call.Freeform && json.Unmarshal(in.Arguments, &call.Arguments, wire.Lenient) != nil:
		return call, wire.Invalid("%s.arguments must be a string", path)
	}
	return call, nil
}

// parts is content that comes as a string or as a list.
type parts []turn.Part

func (*parts) Shape() string { return "a string or a list of text and image parts" }

func (p *parts) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case '"':
		text, err := d.ReadToken()
		if err == nil {
			*p = parts{{Text: text.String()}}
		}
		return err
	case '[':
		*p = parts{}
	default:
	}
	var part jsontext.Decoder // one for them all, since there may be very many
	return wire.Each(d, func(int) error {
		raw, err := d.ReadValue()
		if err != nil {
			return err
		}
		part.Reset(bytes.NewBuffer(raw), wire.Lenient)
		return p.add(&part, raw)
	})
}

type inputPart struct {
	Type     string  `json:"type"`
	Text     *string `json:"text"`
	Refusal  *string `json:"refusal"`
	ImageURL string  `json:"image_url"`
	// Sealed holds one agent's words to another, which Codex leaves as plain
	// text unless OpenAI's servers wrote them.
	Sealed string `json:"encrypted_content"`
}

var attachments = []string{"input_image", "input_file", "input_audio", "input_video"}

func (p *parts) add(d *jsontext.Decoder, raw jsontext.Value) error {
	var in inputPart
	err := json.UnmarshalDecode(d, &in)
	switch {
	case err == nil && in.Text != nil:
		*p = append(*p, turn.Part{Text: *in.Text})
	case err == nil && in.Refusal != nil:
		*p = append(*p, turn.Part{Text: *in.Refusal})
	case in.Type == "" || strings.HasSuffix(in.Type, "text"):
		return wire.ErrWrongShape
	case in.ImageURL != "" || slices.Contains(attachments, in.Type):
		*p = append(*p, turn.Part{Attachment: wire.Image(in.ImageURL)})
	case in.Sealed != "" && !wire.IsOpaque(in.Sealed):
		*p = append(*p, turn.Part{Text: in.Sealed})
	default:
		if text := wire.Readable(raw); text != "" {
			*p = append(*p, turn.Part{Text: text})
		}
	}
	return nil
}
