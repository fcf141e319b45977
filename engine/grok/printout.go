package grok

import (
	"encoding/json/jsontext"
	"math"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// printedFrame has the fields of every line that `grok -p` prints.
type printedFrame struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	// The init frame.
	Model   string          `json:"model"`
	Tools   []string        `json:"tools"`
	Servers []printedServer `json:"mcp_servers"`

	Event   printedPiece   `json:"event"`
	Message jsontext.Value `json:"message"`

	// The result frame.
	IsError bool      `json:"is_error"`
	Errors  []string  `json:"errors"`
	Stop    string    `json:"stop_reason"`
	Turns   int64     `json:"num_turns"`
	CostUSD float64   `json:"total_cost_usd"`
	Usage   callUsage `json:"usage"`
}

type printedServer struct {
	Name string `json:"name"`
}

type printedPiece struct {
	Type  string       `json:"type"`
	Block printedBlock `json:"content_block"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		PartialJSON string `json:"partial_json"`
	} `json:"delta"`
	Usage *callUsage `json:"usage"`
}

type printedBlock struct {
	Type     string         `json:"type"`
	Text     string         `json:"text"`
	Thinking string         `json:"thinking"`
	Name     string         `json:"name"`
	Input    jsontext.Value `json:"input"`
	Content  jsontext.Value `json:"content"`
}

// A ToolUse is a whole call to one of the caller's tools, as the model named it.
// Only `grok -p` reports one: an agent asks for permission instead.
type ToolUse struct {
	Name  string
	Input jsontext.Value
}

// MessageEnd follows the last piece of one model call's output.
type MessageEnd struct{ UsedTools bool }

func (ToolUse) event()    {}
func (MessageEnd) event() {}

// A Printout checks the output of `grok -p` line by line, and turns it into events.
type Printout struct {
	Home    Home
	Process *Process
	Model   string
	// MaySearch lets web searches through.
	MaySearch bool
	// Emit takes each event. Its error stops the reading.
	Emit func(Event) error

	// Started is set once the init frame has passed its checks, and Inferred once
	// the model has produced something or been paid for.
	Started, Inferred bool

	streamed  bool         // the current message is coming as events
	usedTools bool         // in the current message
	tool      printedBlock // the call whose input is arriving
	input     []byte
	query     searchAction // of the latest search
	callBytes int          // the input of every call so far
}

// Read takes one line. Its error is a *turn.Failure, or Emit's.
func (p *Printout) Read(line []byte) error {
	var f printedFrame
	if jsontext.Value(line).Kind() != '{' || acp.Decode(line, &f) != nil {
		return turn.ErrInvalidStream
	}
	switch {
	case f.Type == "system" && f.Subtype == "init":
		return p.init(f)
	case f.Type == "system" && f.Subtype == "compact_boundary":
		// The CLI has answered an overflow with a summary, and is about to ask again.
		p.Inferred = true
		return p.Emit(PromptEnd{Failure: turn.ErrCLICompacting, Unreported: 1})
	case f.Type == "result":
		return p.result(f)
	case f.Type != "stream_event" && f.Type != "assistant":
		return nil
	}
	p.Inferred = true
	if !p.Started {
		return turn.ErrInvalidStream
	}
	if f.Type == "assistant" {
		return p.message(f.Message)
	}
	p.streamed = true
	return p.piece(f.Event)
}

// init checks what the CLI gave the model. The CLI holds this frame back until
// the model answers, so one that fails has probably been paid for.
func (p *Printout) init(f printedFrame) error {
	switch {
	case !OnlyOurs(f.Tools) || slices.ContainsFunc(f.Servers, func(s printedServer) bool { return s.Name != toolhost.ServerName }):
		p.Inferred = true
		return turn.ErrInvalidToolCall
	case f.Model != p.Model && f.Model != "" && f.Model != "unknown": // "unknown" precedes a sign-in error
		p.Inferred = true
		return turn.ErrUnknownModel
	}
	p.Started = true
	return nil
}

func (p *Printout) piece(e printedPiece) error {
	switch e.Type {
	case "content_block_start":
		p.tool, p.input = e.Block, nil
		return p.check(e.Block)
	case "content_block_delta":
		if p.input = append(p.input, e.Delta.PartialJSON...); len(p.input) > turn.MaxReplyBytes {
			return turn.ErrInvalidStream
		}
		return p.say(e.Delta.Thinking, e.Delta.Text)
	case "content_block_stop":
		tool := p.tool
		p.tool = printedBlock{}
		if len(p.input) > 0 {
			tool.Input = p.input
		}
		return p.call(tool)
	case "message_delta":
		return p.count(e.Usage)
	case "message_stop":
		return p.endMessage()
	default:
		return nil
	}
}

// message checks a whole message, and takes its content if no events did.
func (p *Printout) message(raw jsontext.Value) error {
	var m struct {
		Content []printedBlock `json:"content"`
		Usage   *callUsage     `json:"usage"`
	}
	if acp.Decode(raw, &m) != nil {
		return turn.ErrInvalidStream
	}
	streamed := p.streamed
	p.streamed = false
	for _, b := range m.Content {
		err := p.check(b)
		if err == nil && !streamed {
			if err = p.say(b.Thinking, b.Text); err == nil {
				err = p.call(b)
			}
		}
		if err != nil {
			return err
		}
	}
	if !streamed {
		if err := p.count(m.Usage); err != nil {
			return err
		}
	}
	return p.endMessage()
}

// check allows text, thought and our tools. Server-side tools have block types
// of their own.
func (p *Printout) check(b printedBlock) error {
	if p.MaySearch && b.isWebSearch() || b.Type == "text" || strings.HasSuffix(b.Type, "thinking") || b.Type == "tool_use" && isOurs(b.Name) {
		return nil
	}
	return turn.ErrInvalidToolCall
}

func (p *Printout) say(thought, text string) error {
	if err := p.Emit(Text{turn.Reasoning, thought}); err != nil {
		return err
	}
	return p.Emit(Text{turn.Assistant, text})
}

func (p *Printout) call(b printedBlock) error {
	if b.isWebSearch() {
		return p.search(b)
	}
	if b.Type != "tool_use" {
		return nil
	}
	if p.callBytes += len(b.Input); p.callBytes > turn.MaxReplyBytes {
		return turn.ErrInvalidStream
	}
	p.usedTools = true
	if err := p.Emit(ToolStarted{LookUp: b.Name == SearchTool}); err != nil || b.Name == SearchTool {
		return err
	}
	call := use{Name: b.Name, Input: b.Input}
	if b.Name == UseTool {
		call = use{}
		if acp.Decode(b.Input, &call) != nil || call.Name == "" {
			return nil //nolint:nilerr // the CLI fails the call, and the model tries again
		}
	}
	return p.Emit(ToolUse{call.Name, unquoted(call.Input)})
}

// unquoted takes an object that the model wrote as a string, as the CLI would.
func unquoted(input jsontext.Value) jsontext.Value {
	if inner, err := jsontext.AppendUnquote(nil, input); err == nil && jsontext.Value(inner).Kind() == '{' && jsontext.Value(inner).IsValid() {
		return inner
	}
	return input
}

func (p *Printout) count(usage *callUsage) error {
	if usage == nil {
		return nil
	}
	return p.Emit(ModelCall{usage.usage()})
}

func (p *Printout) endMessage() error {
	end := MessageEnd{p.usedTools}
	p.usedTools = false
	return p.Emit(end)
}

func (p *Printout) result(f printedFrame) error {
	end := PromptEnd{Stop: turn.ParseStop(f.Stop), Spend: f.Usage.usage().Spend()}
	end.Spend.Calls = f.Turns
	if f.CostUSD > 0 { // it prints 0 when it does not know
		end.Spend.Calls = max(f.Turns, 1)
		end.Spend.CostTicks, end.Spend.PricedCalls = int64(math.Round(f.CostUSD*turn.TicksPerUSD)), end.Spend.Calls
	}
	p.Inferred = p.Inferred || f.CostUSD > 0 || f.Usage.usage().Total() > 0
	switch failed := f.IsError || strings.HasPrefix(f.Subtype, "error"); {
	case failed && strings.Contains(strings.Join(f.Errors, ""), `"max_tokens_truncation"`):
		end.Stop = turn.StopMaxTokens
	case failed:
		end.Failure = p.Home.printFailure(p.Process, f.Errors)
	case !p.Started:
		end.Failure = turn.ErrInvalidStream
	}
	return p.Emit(end)
}
