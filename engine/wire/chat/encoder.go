package chat

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"strings"
	"time"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A completion is a whole response, or one chunk of a stream.
type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitzero"`
}

type choice struct {
	Index    int       `json:"index"`
	Message  *message  `json:"message,omitzero"`
	Delta    *message  `json:"delta,omitzero"`
	Finish   *string   `json:"finish_reason"`
	Logprobs wire.Null `json:"logprobs"`
}

type message struct {
	Role      string         `json:"role,omitzero"`
	Content   *string        `json:"content"`
	Reasoning string         `json:"reasoning_content,omitzero"`
	Calls     []toolCall     `json:"tool_calls,omitzero"`
	Refusal   jsontext.Value `json:"refusal,omitzero"` // null in a whole message
}

type toolCall struct {
	Index    *int   `json:"index,omitzero"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type usage struct {
	Input        int64 `json:"prompt_tokens"`
	Output       int64 `json:"completion_tokens"`
	Total        int64 `json:"total_tokens"`
	InputDetails struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

type encoder struct {
	stream, withUsage bool
	out               bytes.Buffer
	head              completion

	open  bool                   // an item is in progress
	texts map[turn.Kind][]string // the finished items of each kind
	calls []toolCall
}

// between parts two items of one kind, which this API has no other way to tell apart.
const between = "\n\n"

// Encoder starts a response.
func (Format) Encoder(req *wire.Request) wire.Encoder {
	e := &encoder{stream: req.Stream, withUsage: req.Usage, texts: map[turn.Kind][]string{}, head: completion{
		ID: "chatcmpl-" + rand.Text(), Object: "chat.completion.chunk", Created: time.Now().Unix(), Model: req.Model,
	}}
	e.emit(choice{Delta: &message{Role: "assistant"}})
	return e
}

func (e *encoder) Take() []byte { return e.out.Next(e.out.Len()) }

func (e *encoder) Heartbeat() { e.emit(choice{Delta: new(message)}) }

func (e *encoder) Add(ev turn.Event) {
	switch it := ev.Item; {
	case ev.End != nil:
		e.end(ev.End)
	case it == nil:
		e.say(ev.Kind, ev.Delta)
	case it.Search != nil: // this API has no place for one
	case it.Kind == turn.Call:
		call := toolCall{ID: it.CallID, Type: "function"}
		call.Function.Name, call.Function.Arguments = it.Tool.Name, it.Arguments
		e.calls = append(e.calls, call)
		call.Index = new(len(e.calls) - 1)
		e.emit(choice{Delta: &message{Calls: []toolCall{call}}})
	default:
		if !e.open {
			e.say(it.Kind, it.Text())
		}
		e.open, e.texts[it.Kind] = false, append(e.texts[it.Kind], it.Text())
	}
}

func (e *encoder) say(kind turn.Kind, text string) {
	if !e.open && len(e.texts[kind]) > 0 {
		text = between + text
	}
	if e.open = true; kind == turn.Reasoning {
		e.emit(choice{Delta: &message{Reasoning: text}})
	} else {
		e.emit(choice{Delta: &message{Content: &text}})
	}
}

var finishReasons = map[turn.Stop]string{turn.StopMaxTokens: "length", turn.StopRefusal: "content_filter"}

func (e *encoder) end(end *turn.End) {
	if end.Failure != nil { // only a stream gets this far with one
		wire.Emit(&e.out, "", jsontext.Value(wire.OpenAI{}.ErrorBody(end.Failure)))
		return
	}
	finish, last := cmp.Or(finishReasons[end.Stop], "stop"), e.head
	if len(e.calls) > 0 {
		finish = "tool_calls"
	}
	last.Usage = usageOf(cmp.Or(end.Usage, new(turn.Usage)))
	if !e.stream {
		last.Object, last.Choices = "chat.completion", []choice{{Message: e.whole(), Finish: &finish}}
		wire.Marshal(&e.out, last)
		return
	}
	if e.emit(choice{Delta: new(message), Finish: &finish}); e.withUsage {
		wire.Emit(&e.out, "", last)
	}
	e.out.WriteString("data: [DONE]\n\n")
}

func (e *encoder) whole() *message {
	m := &message{Role: "assistant", Reasoning: strings.Join(e.texts[turn.Reasoning], between), Calls: e.calls, Refusal: jsontext.Value("null")}
	if text := strings.Join(e.texts[turn.Assistant], between); text != "" || len(e.calls) == 0 {
		m.Content = &text
	}
	return m
}

func usageOf(u *turn.Usage) *usage {
	out := &usage{Input: u.Input(), Output: u.Output, Total: u.Total()}
	out.InputDetails.Cached, out.OutputDetails.Reasoning = u.CachedInput, u.Reasoning
	return out
}

func (e *encoder) emit(c choice) {
	if e.stream {
		chunk := e.head
		chunk.Choices = []choice{c}
		wire.Emit(&e.out, "", &chunk)
	}
}
