package responses

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/turn"
)

// inputItem has the fields of every type of item that we read. Ids are left
// out: Codex rewrites them, so they say nothing of content.
type inputItem struct {
	Type      string         `json:"type"`
	Role      string         `json:"role"`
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

func decodeItem(raw []byte, index int) (turn.Item, error) {
	path := fmt.Sprintf("input[%d]", index)
	var in inputItem
	if err := decode(raw, &in, path); err != nil {
		return turn.Item{}, err
	}
	switch in.Type {
	case "", "message":
		return in.message(path)
	case "reasoning":
		return turn.Item{Kind: turn.Reasoning, Parts: in.Summary}, nil
	case "function_call", "custom_tool_call":
		return in.call(path)
	case "function_call_output", "custom_tool_call_output":
		if in.CallID == "" {
			return turn.Item{}, invalid("%s.call_id is missing", path)
		}
		return turn.Item{Kind: turn.Output, CallID: in.CallID, Parts: in.Output}, nil
	}
	if in.Type == "compaction" || strings.HasSuffix(in.Type, "_call") || strings.HasSuffix(in.Type, "_output") {
		return turn.Item{Kind: turn.Foreign, CallID: in.CallID}, nil
	}
	return turn.Item{}, invalid("%s.type is not one that the gateway supports", path)
}

func (in inputItem) message(path string) (turn.Item, error) {
	kind, ok := roles[in.Role]
	switch {
	case !ok:
		return turn.Item{}, invalid("%s.role must be user, developer, system or assistant", path)
	case in.Content == nil:
		return turn.Item{}, invalid("%s.content is missing", path)
	}
	return turn.Item{Kind: kind, Parts: in.Content}, nil
}

func (in inputItem) call(path string) (turn.Item, error) {
	call := turn.Item{
		Kind: turn.Call, CallID: in.CallID, Tool: turn.ToolName{Namespace: in.Namespace, Name: in.Name},
		Arguments: in.Input, Freeform: in.Type == "custom_tool_call",
	}
	switch {
	case in.CallID == "":
		return call, invalid("%s.call_id is missing", path)
	case !call.Freeform && json.Unmarshal(in.Arguments, &call.Arguments, lenient) != nil:
		return call, invalid("%s.arguments must be a string", path)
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
	return each(d, func(int) error {
		var in inputPart
		if err := json.UnmarshalDecode(d, &in); err != nil {
			return err
		}
		return in.appendTo(p)
	})
}

type inputPart struct {
	Type     string  `json:"type"`
	Text     *string `json:"text"`
	Refusal  *string `json:"refusal"`
	ImageURL string  `json:"image_url"`
}

func (in inputPart) appendTo(p *parts) error {
	switch {
	case in.Text != nil:
		*p = append(*p, turn.Part{Text: *in.Text})
	case in.Refusal != nil:
		*p = append(*p, turn.Part{Text: *in.Refusal})
	case in.Type == "" || strings.HasSuffix(in.Type, "text"):
		return errWrongShape
	default:
		*p = append(*p, turn.Part{Attachment: inlineImage(in.ImageURL)})
	}
	return nil
}

// inlineImage gives an empty attachment for anything but an image data URI:
// the gateway fetches nothing.
func inlineImage(url string) *turn.Attachment {
	head, data, ok := strings.Cut(url, ";base64,")
	if !ok || !strings.HasPrefix(head, "data:image/") {
		return &turn.Attachment{}
	}
	return &turn.Attachment{MIME: strings.TrimPrefix(head, "data:"), Base64: data}
}
