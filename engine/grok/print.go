package grok

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"

	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

const (
	promptFile  = "prompt.json"
	maxArgument = 100_000
)

// Print runs the CLI for one message and returns the process, whose output is
// lines of JSON. The texts travel in private files: arguments are public, and
// stop at 128 KiB.
func (w *Workspace) Print(spec Spec, host *toolhost.Host, message []turn.Part, schema string) (*Process, error) {
	profile, err := w.writeProfile(spec, spec.System)
	if err != nil {
		return nil, err
	}
	shape, annotated := withoutAnnotations(schema)
	if len(shape) > maxArgument {
		return nil, turn.ErrTooLarge.Saying("A standalone request's output schema may be 100 KB at most, so shorten it.")
	}
	if annotated {
		message = slices.Clone(message)
		message[0].Text += "\n\nAnswer in JSON that follows this schema:\n" + schema
	}
	blocks, err := json.Marshal(w.blocks(message), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	prompt, err := w.write(promptFile, string(blocks))
	if err != nil {
		return nil, err
	}
	l := spec.launch(host.URL())
	allowed, barred := spec.toolLists()
	l.args = append(l.args,
		"--prompt-file", prompt, "--verbatim", "--agent", profile,
		"--output-format", "streaming-messages-json", "--include-partial-messages",
		"--tools", allowed, "--disallowed-tools", barred,
		"--allow", "MCPTool("+toolhost.Prefix+"*)",
	)
	if shape != "" {
		l.args = append(l.args, "--json-schema", shape)
	}
	return w.start(l)
}

// withoutAnnotations takes the prose out of a schema, which the CLI accepts
// only as an argument. It reports whether there was any.
func withoutAnnotations(schema string) (shape string, annotated bool) {
	var out bytes.Buffer
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	in, encoder := jsontext.NewDecoder(strings.NewReader(schema), lenient), jsontext.NewEncoder(&out, lenient)
	for {
		token, err := in.ReadToken()
		if err != nil {
			return strings.TrimSpace(out.String()), annotated
		}
		token = token.Clone()
		container, length := in.StackIndex(in.StackDepth())
		isName := token.Kind() == '"' && container == '{' && length%2 == 1
		if isName && slices.Contains([]string{"description", "title", "$comment"}, token.String()) && in.PeekKind() == '"' {
			annotated = in.SkipValue() == nil
			continue
		}
		_ = encoder.WriteToken(token) // it came from valid JSON
		if isName && (token.String() == "const" || token.String() == "enum") {
			// These hold data, in which a title is no annotation.
			value, _ := in.ReadValue()
			_ = encoder.WriteValue(value)
		}
	}
}
