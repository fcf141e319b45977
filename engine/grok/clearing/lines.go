package clearing

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"

	"gateway/engine/turn"
)

// ErrUnknownLayout reports a transcript that is left alone, since the CLI's format is
// undocumented and some of it is not as we know it.
var ErrUnknownLayout = errors.New("the transcript is not laid out as we know it")

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type lineType string

const (
	systemLine    lineType = "system"
	userLine      lineType = "user"
	reasoningLine lineType = "reasoning"
	searchLine    lineType = "backend_tool_call"
	assistantLine lineType = "assistant"
	resultLine    lineType = "tool_result"
)

// leadsUp reports whether a line comes ahead of the reply in its model call.
func (t lineType) leadsUp() bool { return t == reasoningLine || t == searchLine }

// A line is one of chat_history.jsonl. Members that we do not know are kept.
type line struct {
	Type      lineType       `json:"type"`
	CallID    string         `json:"tool_call_id,omitzero"`
	Content   jsontext.Value `json:"content,omitzero"`
	Calls     []toolCall     `json:"tool_calls,omitzero"`
	Prompt    *int           `json:"prompt_index,omitzero"`
	Synthetic string         `json:"synthetic_reason,omitzero"`
	Summary   jsontext.Value `json:"summary,omitzero"`
	Encrypted jsontext.Value `json:"encrypted_content,omitzero"`
	Rest      jsontext.Value `json:",embed"`

	raw    []byte // nil once it has been changed
	result string // the Content of a result
}

type toolCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name,omitzero"`
	Arguments string         `json:"arguments"`
	Rest      jsontext.Value `json:",embed"`
}

// tool is the name of the one that the call is for, also by way of use_tool.
func (c toolCall) tool() string {
	var use struct {
		Name string `json:"tool_name"`
	}
	_ = json.Unmarshal([]byte(c.Arguments), &use, lenient) // the model may write anything
	return cmp.Or(use.Name, c.Name)
}

func parseLine(raw []byte) (*line, error) {
	l := &line{raw: raw}
	err := json.Unmarshal(raw, l, lenient)
	known := slices.Contains([]lineType{systemLine, userLine, reasoningLine, searchLine, assistantLine}, l.Type)
	if l.Type == resultLine {
		known = l.CallID != "" && l.Content.Kind() == '"' && json.Unmarshal(l.Content, &l.result, lenient) == nil
	}
	if err != nil || !known {
		return nil, ErrUnknownLayout
	}
	return l, nil
}

func (l *line) setResult(text string) { l.result, l.Content, l.raw = text, quote(text), nil }

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid text is replaced
	return quoted
}

func (l *line) bytes() []byte {
	if l.raw == nil {
		l.raw, _ = json.Marshal(l, lenient) // it was read as JSON
		l.raw = append(l.raw, '\n')
	}
	return l.raw
}

// images are the data URIs in a user's line.
func (l *line) images() (urls []string) {
	var blocks []struct {
		URL string `json:"url"`
	}
	if l.Type == userLine && json.Unmarshal(l.Content, &blocks, lenient) == nil {
		for _, block := range blocks {
			if block.URL != "" {
				urls = append(urls, block.URL)
			}
		}
	}
	return urls
}

func (l *line) tokens() int {
	size, images := len(l.Content), l.images()
	for _, url := range images {
		size -= len(url)
	}
	for _, call := range l.Calls {
		size += len(call.Arguments)
	}
	if l.Type == reasoningLine { // the ciphertext is base64 of all that the summary tells of
		size = max(len(l.Summary), len(l.Encrypted)*3/4)
	}
	return turn.TokensOf(size, len(images))
}

// An exchange is the lines from one model call up to the next: its reasoning, its reply,
// the results, and whatever the user then said.
type exchange struct {
	lines  []*line
	prompt int // the index of the prompt under which the call was made
	size   int // in bytes, as it was read
}

// parse splits whole lines into exchanges. Prompt is the index in force at their start.
func parse(history []byte, prompt int) (exchanges []*exchange, err error) {
	previous := resultLine
	for raw := range bytes.Lines(history) {
		l, err := parseLine(raw)
		if err != nil {
			return nil, err
		}
		if len(exchanges) == 0 || !previous.leadsUp() && (l.Type.leadsUp() || l.Type == assistantLine) {
			exchanges = append(exchanges, &exchange{prompt: prompt})
		}
		if l.Prompt != nil {
			prompt = *l.Prompt
		}
		e := exchanges[len(exchanges)-1]
		e.lines, e.size, previous = append(e.lines, l), e.size+len(raw), l.Type
	}
	return exchanges, nil
}

func (e *exchange) tokens() (tokens int) {
	for _, l := range e.lines {
		tokens += l.tokens()
	}
	return tokens
}

func (e *exchange) calls() (calls []toolCall) {
	for _, l := range e.lines {
		calls = append(calls, l.Calls...)
	}
	return calls
}

func join(exchanges []*exchange) (history []byte) {
	for _, e := range exchanges {
		for _, l := range e.lines {
			history = append(history, l.bytes()...)
		}
	}
	return history
}
