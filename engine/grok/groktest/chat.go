package groktest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
)

// Model is the name under which a gateway offers the back end's first model.
const Model = "grok/grok-4.7"

// An Item is an entry of a conversation, in the Responses API's shape.
type Item struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitzero"`
	Role      string `json:"role,omitzero"`
	Content   []Part `json:"content,omitzero"`
	Summary   []Part `json:"summary,omitzero"`
	CallID    string `json:"call_id,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
	Arguments string `json:"arguments,omitzero"`
	Input     string `json:"input,omitzero"`
	Note      string `json:"note,omitzero"` // a member that no release of Codex has
	Output    []Part `json:"output,omitzero"`
}

// A Part is text or an image.
type Part struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitzero"`
	ImageURL string  `json:"image_url,omitzero"`
}

// Message is a message from any role.
func Message(role, text string) Item {
	return Item{Type: "message", Role: role, Content: []Part{{Type: "input_text", Text: &text}}}
}

// User is a message from the user.
func User(text string) Item { return Message("user", text) }

// InFolder is the message in which Codex names its working folder.
func InFolder(folder string) Item {
	return User("<environment_context>\n  <cwd>" + folder + "</cwd>\n</environment_context>")
}

// Result is the output of a call.
func Result(call Item, text string) Item {
	return Item{Type: call.Type + "_output", CallID: call.CallID, Output: []Part{{Type: "input_text", Text: &text}}}
}

// Function declares a tool that takes any object.
func Function(name string) jsontext.Value {
	return raw(`{"type":"function","name":%q,"description":"Does %[1]s.","parameters":{"type":"object"}}`, name)
}

// A Chat holds one conversation as Codex does: every request carries all of it.
// Copy it to vary one request.
type Chat struct {
	Endpoint, Token string
	Thread          string
	// Metadata is the x-codex-turn-metadata header.
	Metadata string
	// Originator is the header by which Codex names itself.
	Originator string

	Model, Effort string
	History       []Item
	Tools         []jsontext.Value
	// Extra holds further members of the body, as a JSON object.
	Extra jsontext.Value
	// OnDelta sees text as it streams in.
	OnDelta func(string)
}

// NewChat starts a conversation that has instructions and a tool called echo.
func NewChat(endpoint, token string) *Chat {
	return &Chat{
		Endpoint: endpoint, Token: token, Thread: rand.Text(), Model: Model,
		History: []Item{Message("developer", "Be brief.")}, Tools: []jsontext.Value{Function("echo")},
	}
}

// With returns a copy of the chat after a change, with a history of its own.
func (c Chat) With(change func(*Chat)) *Chat {
	c.History = slices.Clone(c.History)
	change(&c)
	return &c
}

// A Reply is the gateway's answer.
type Reply struct {
	Status int
	Header http.Header
	ID     string
	// End is the type of the last event, such as response.completed.
	End   string
	Items []Item
	Error ReplyError
	Usage struct {
		Input int64 `json:"input_tokens"`
		Total int64 `json:"total_tokens"`
	}
}

// ReplyError is the error in a failed reply, before or after its status line.
type ReplyError struct {
	Message         string `json:"message"`
	Type            string `json:"type"`
	Code            string `json:"code"`
	OwnCode         string `json:"gateway_code"`
	Reason          string `json:"reason"`
	ResetsAt        int64  `json:"resets_at"`
	CarryOverTokens int    `json:"carryOverTokens"`
}

// OK reports whether the response completed.
func (r *Reply) OK() bool { return r.End == "response.completed" }

// Text joins the reply's messages.
func (r *Reply) Text() string {
	var b strings.Builder
	for _, it := range r.Items {
		for _, part := range it.Content {
			b.WriteString(*part.Text)
		}
	}
	return b.String()
}

// Calls returns the reply's tool calls.
func (r *Reply) Calls() []Item {
	return slices.DeleteFunc(slices.Clone(r.Items), func(it Item) bool { return it.CallID == "" })
}

// Say sends the history with more items, and keeps those and whatever items
// came back, as Codex does whether or not the response completed.
func (c *Chat) Say(ctx context.Context, tail ...Item) (*Reply, error) {
	reply, err := c.Try(ctx, tail...)
	c.History = append(append(c.History, tail...), reply.Items...)
	return reply, err
}

// Body is the request for the history with more items.
func (c *Chat) Body(tail ...Item) []byte {
	type reasoning struct {
		Effort string `json:"effort,omitzero"`
	}
	body := encode(struct {
		Model     string           `json:"model"`
		Stream    bool             `json:"stream"`
		Input     []Item           `json:"input"`
		Tools     []jsontext.Value `json:"tools"`
		Reasoning reasoning        `json:"reasoning"`
	}{c.Model, true, slices.Concat(c.History, tail), c.Tools, reasoning{c.Effort}})
	if c.Extra != nil {
		body = fmt.Appendf(body[:len(body)-1], ",%s", c.Extra[1:])
	}
	return body
}

// Try is Say without keeping anything. The reply is never nil.
func (c *Chat) Try(ctx context.Context, tail ...Item) (*Reply, error) {
	reply := new(Reply)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Endpoint+"/responses", bytes.NewReader(c.Body(tail...)))
	if err != nil {
		return reply, err
	}
	post.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Thread-Id": {c.Thread}, "X-Codex-Turn-Metadata": {c.Metadata}}
	post.Header.Set("Originator", c.Originator)
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	reply.Status, reply.Header = response.StatusCode, response.Header
	if reply.Status != http.StatusOK {
		return reply, json.UnmarshalRead(response.Body, &struct {
			Error *ReplyError `json:"error"`
		}{&reply.Error})
	}
	for line, err := range acp.Lines(response.Body) {
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			err = c.read(data, reply)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return reply, err
		}
	}
	return reply, nil
}

func (c *Chat) read(data []byte, reply *Reply) error {
	var event struct {
		Type     string `json:"type"`
		Delta    string `json:"delta"`
		Item     Item   `json:"item"`
		Response struct {
			ID    string      `json:"id"`
			Error *ReplyError `json:"error"`
			Usage any         `json:"usage"`
		} `json:"response"`
	}
	event.Response.Error, event.Response.Usage = &reply.Error, &reply.Usage
	err := json.Unmarshal(data, &event)
	reply.End, reply.ID = event.Type, cmp.Or(reply.ID, event.Response.ID)
	switch {
	case event.Type == "response.output_item.done":
		reply.Items = append(reply.Items, event.Item)
	case event.Type == "response.output_text.delta" && c.OnDelta != nil:
		c.OnDelta(event.Delta)
	}
	return err
}

// PictureURL is an image as a data URI. It is noise, because the CLI does not
// take a file under about 1 KB for an image.
func PictureURL() string {
	var file bytes.Buffer
	noise := image.NewGray(image.Rect(0, 0, 64, 64))
	rand.Read(noise.Pix)
	_ = png.Encode(&file, noise)
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}
