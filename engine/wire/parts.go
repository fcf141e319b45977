package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"strings"

	"gateway/engine/turn"
)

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
	if len(schema) > maxSchemaBytes {
		return "", turn.ErrTooLarge.Saying("The schema at %s is over the limit of %d MiB, so shorten it.", path, maxSchemaBytes>>20)
	}
	return string(schema), nil
}

// OutputSchema reads a format for the answer, as OpenAI's APIs give one at path. The
// schema lies at path.schemaKey.
func OutputSchema(kind string, schema jsontext.Value, path, schemaKey string) (string, error) {
	switch kind {
	case "", "text":
		return "", nil
	case "json_object":
		return `{"type":"object","additionalProperties":true}`, nil // xAI takes false for granted
	case "json_schema":
		return Schema(schema, path+"."+schemaKey)
	default:
		return "", Invalid("%s.type must be text, json_object or json_schema", path)
	}
}

// CheckName refuses the name of the thing at path if it is missing or too long.
func CheckName(name, path string) error {
	switch {
	case name == "":
		return Invalid("%s is missing", path)
	case len(name) > MaxName:
		return Invalid("%s is longer than %d bytes", path, MaxName)
	default:
		return nil
	}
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
