// Package messages translates between Anthropic's Messages API and package turn. It
// does no I/O.
package messages

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Format is the API as its specification has it.
type Format struct{ scanner *wire.Scanner }

// NewFormat returns the format for one server.
func NewFormat() Format { return Format{wire.NewScanner(split)} }

type requestBody struct {
	Model    string               `json:"model"`
	Stream   bool                 `json:"stream"`
	Limit    *float64             `json:"max_tokens"`
	System   wire.Spans           `json:"system"`
	Messages wire.List            `json:"messages"`
	Tools    wire.Tools           `json:"tools"`
	Stops    wire.Bounded[string] `json:"stop_sequences"`
	Choice   struct {
		Type   string `json:"type"`
		Name   string `json:"name"`
		Single bool   `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Thinking struct {
		Type string `json:"type"`
	} `json:"thinking"`
	Output struct {
		Effort string  `json:"effort"`
		Format *format `json:"format"`
	} `json:"output_config"`
	OlderFormat *format `json:"output_format"`
	wire.Randomness

	// These are only refused.
	Thread     wire.Given `json:"thread"`
	TopK       float64    `json:"top_k"`
	Container  wire.Given `json:"container"`
	MCPServers wire.Given `json:"mcp_servers"`
	Compaction wire.Given `json:"compaction"`
}

var errPrefill = turn.ErrUnsupported.Saying("The gateway does not support a prefill of the assistant's reply, so end messages with one from the user.")

func (in *requestBody) unhonoured(history turn.History) error {
	if last, _ := history[len(history)-1].Get(); last.Kind == turn.Assistant && strings.TrimSpace(last.Text()) != "" { // the planner reports any error
		return errPrefill
	}
	return cmp.Or(
		wire.Given(in.TopK > 0).Refuse("top_k"), in.Container.Refuse("container"), in.MCPServers.Refuse("mcp_servers"),
		in.Compaction.Refuse("compaction"), in.Tools.Refuse("custom"),
	)
}

type format struct {
	Schema jsontext.Value `json:"schema"`
}

// Parse reads a request.
func (f Format) Parse(conversation string, body []byte) (*wire.Request, error) {
	var in requestBody
	history, err := f.scanner.Scan(conversation, body, &in, &in.Messages)
	if err = cmp.Or(err, wire.CheckName(in.Model, "model"), wire.CheckStops(in.Stops, "stop_sequences")); err != nil {
		return nil, err
	}
	if in.Thread { // whoever asks, since the request may hold only the end of its history
		return nil, turn.ErrThread
	}
	if len(history) == 0 {
		return nil, wire.Invalid("messages is missing or empty")
	}
	// The system prompt's blocks open the history, as developer messages would.
	system := make(turn.History, len(in.System), len(in.System)+len(history))
	for i, at := range in.System {
		system[i] = turn.Defer(in.Messages.Locate(at).In(body), i, decodeSystem)
	}
	r := &wire.Request{Stream: in.Stream, Stops: in.Stops, Unhonoured: in.unhonoured(history),
		Reasoning:    in.Thinking.Type != "" && in.Thinking.Type != "disabled",
		Conversation: conversation, Echo: turn.InBlocks, Model: in.Model, Effort: in.Output.Effort, History: append(system, history...)}
	if tools := in.Messages.Locate(in.Tools.Span).In(body); tools != nil {
		r.Tools = turn.Defer(tools, 0, decodeTools)
	}
	if r.Choice, err = in.choice(); err != nil {
		return nil, err
	}
	if r.Search, err = in.searching(&r.Choice, body); err != nil {
		return nil, err
	}
	if r.Sampling, err = in.Sampling(1, in.Limit, "max_tokens"); err != nil {
		return nil, err
	}
	r.OneToken = r.Sampling.MaxOutput == 1
	r.Schema, err = in.schema()
	return r, err
}

func (in *requestBody) schema() (string, error) {
	switch {
	case in.Output.Format != nil:
		return wire.Schema(in.Output.Format.Schema, "output_config.format.schema")
	case in.OlderFormat != nil:
		return wire.Schema(in.OlderFormat.Schema, "output_format.schema")
	default:
		return "", nil
	}
}

func (in *requestBody) choice() (turn.Choice, error) {
	choice := turn.Choice{Single: in.Choice.Single}
	switch in.Choice.Type {
	case "", "auto":
	case "none":
		choice.None = true
	case "any":
		choice.Required = true
	case "tool":
		choice.Required, choice.Only = true, []turn.ToolName{{Name: in.Choice.Name}}
		return choice, wire.CheckName(in.Choice.Name, "tool_choice.name")
	default:
		return choice, wire.Invalid("tool_choice.type must be auto, any, tool or none")
	}
	return choice, nil
}

// decodeTools leaves out the tools that have a type, which Anthropic defines.
func decodeTools(raw []byte, _ int) ([]turn.Tool, error) {
	var (
		list wire.ToolList
		in   wire.Bounded[struct {
			Type        string         `json:"type"`
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Schema      jsontext.Value `json:"input_schema"`
		}]
	)
	err := wire.Decode(raw, &in, "tools")
	for i := 0; i < len(in) && err == nil; i++ {
		if t := in[i]; t.Type == "" || t.Type == "custom" {
			err = list.Add(turn.Tool{Name: t.Name, Description: t.Description}, t.Schema, fmt.Sprintf("tools[%d]", i), "input_schema")
		}
	}
	return list.Tools, err
}
