package scripted

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
)

// A Request is one model call, as the back end received it.
type Request struct {
	// Session is the CLI's session id, which it sends as the cache key.
	Session   string `json:"prompt_cache_key"`
	Model     string `json:"model"`
	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	Input  []Entry `json:"input"`
	Tools  []Tool  `json:"tools"`
	Output struct {
		Format struct {
			Schema jsontext.Value `json:"schema,omitzero"`
		} `json:"format"`
	} `json:"text"`
	MaxOutput   int      `json:"max_output_tokens,omitzero"`
	Temperature *float32 `json:"temperature,omitzero"`
	TopP        *float32 `json:"top_p,omitzero"`
	// Size is the length of the body in bytes.
	Size int `json:"-"`
}

// A Tool is one that a model call offers.
type Tool struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

// An Entry is one item of a model call's input.
type Entry struct {
	Type      string  `json:"type"`
	Role      string  `json:"role"`
	CallID    string  `json:"call_id"`
	Arguments string  `json:"arguments"`
	Content   Content `json:"content"`
	Output    Content `json:"output"`
}

// Content is an entry's text, with Picture standing for each image.
type Content string

// Picture stands for an image in Content.
const Picture = "<picture>"

// UnmarshalJSON takes a string or a list of parts.
func (c *Content) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += Content(part.Text)
		if part.Type == "input_image" {
			*c += Picture
		}
	}
	return err
}

// Text is all that the model was told, without its own calls.
func (r *Request) Text() string {
	var b strings.Builder
	for _, e := range r.Input {
		b.WriteString(string(e.Content+e.Output) + "\n")
	}
	return b.String()
}

// Last is the text of the newest entry.
func (r *Request) Last() string {
	last := r.Input[len(r.Input)-1]
	return string(last.Content + last.Output)
}

// LastResult is the newest tool result.
func (r *Request) LastResult() string {
	for _, e := range slices.Backward(r.Input) {
		if e.Type == "function_call_output" {
			return string(e.Output)
		}
	}
	return ""
}

// Once returns an error unless the model was told each text once, in this order.
func (r *Request) Once(texts ...string) error {
	all, from := r.Text(), 0
	for _, text := range texts {
		at := strings.Index(all, text)
		if strings.Count(all, text) != 1 || at < from {
			return fmt.Errorf("the model must hear %.40q once and in order, but heard:\n…%s", text, all[max(0, len(all)-6000):])
		}
		from = at
	}
	return nil
}

// Extends reports whether r starts with all of an earlier request, as xAI's
// cache needs.
func (r *Request) Extends(earlier *Request) bool {
	return r.Session == earlier.Session && len(r.Input) >= len(earlier.Input) && slices.Equal(r.Input[:len(earlier.Input)], earlier.Input)
}
