package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"strings"

	"gateway/engine/turn"
)

// CheckModel refuses a model's name that is missing or too long.
func CheckModel(name string) error {
	switch {
	case name == "":
		return Invalid("model is missing")
	case len(name) > MaxName:
		return Invalid("model is longer than %d bytes", MaxName)
	default:
		return nil
	}
}

// Context makes an item of something that is neither a message nor a tool step.
func Context(source string, content []turn.Part) turn.Item {
	if strings.TrimSpace(turn.JoinText(content)) == "" && !turn.HasAttachment(content) {
		return turn.Item{Kind: turn.Blank}
	}
	return turn.Item{Kind: turn.Context, Source: source, Parts: content}
}

// Image gives an empty attachment for anything but an image data URI: the gateway
// fetches nothing.
func Image(url string) *turn.Attachment {
	head, data, ok := strings.Cut(url, ";base64,")
	if !ok || !strings.HasPrefix(head, "data:image/") {
		return &turn.Attachment{}
	}
	return &turn.Attachment{MIME: strings.TrimPrefix(head, "data:"), Base64: data}
}

// Schema returns a JSON schema in compact form. It replaces lone surrogates, which
// are not valid JSON text.
func Schema(schema jsontext.Value, path string) (string, error) {
	if schema.Kind() != '{' || schema.Compact(jsontext.PreserveRawStrings(false)) != nil {
		return "", Invalid("%s must be a JSON schema object", path)
	}
	return string(schema), nil
}

// A ToolList gathers tools that have no namespaces.
type ToolList struct {
	Tools []turn.Tool
	seen  map[string]bool
}

// Add checks a tool. Its schema, if it has one, lies at path.schemaKey.
func (l *ToolList) Add(name, description string, schema jsontext.Value, path, schemaKey string) (err error) {
	tool := turn.Tool{Name: name, Description: description}
	switch {
	case name == "":
		return Invalid("%s.name is missing", path)
	case len(name) > MaxName:
		return Invalid("%s.name is longer than %d bytes", path, MaxName)
	case l.seen[name]:
		return Invalid("%s has the name of an earlier tool", path)
	case schema != nil && schema.Kind() != 'n':
		tool.Parameters, err = Schema(schema, path+"."+schemaKey)
	}
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	l.Tools, l.seen[name] = append(l.Tools, tool), true
	return err
}

// Marshal encodes one of our own types, which cannot fail.
func Marshal(out io.Writer, value any) { _ = json.MarshalWrite(out, value, Lenient) }

// Emit writes a server-sent event, with a name unless that is empty.
func Emit(out *bytes.Buffer, name string, data any) {
	if name != "" {
		out.WriteString("event: ")
		out.WriteString(name)
		out.WriteByte('\n')
	}
	out.WriteString("data: ")
	Marshal(out, data)
	out.WriteString("\n\n")
}
