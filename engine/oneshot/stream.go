package oneshot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/grok"
	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// frame has the fields of every line that `grok -p` prints.
type frame struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	// The init frame.
	Model   string   `json:"model"`
	Tools   []string `json:"tools"`
	Servers []server `json:"mcp_servers"`

	Event   streamEvent    `json:"event"`
	Message jsontext.Value `json:"message"`

	// The result frame.
	IsError bool           `json:"is_error"`
	Errors  []string       `json:"errors"`
	Stop    string         `json:"stop_reason"`
	Turns   int64          `json:"num_turns"`
	CostUSD float64        `json:"total_cost_usd"`
	Usage   grok.CallUsage `json:"usage"`
}

type server struct {
	Name string `json:"name"`
}

type streamEvent struct {
	Type  string `json:"type"`
	Block block  `json:"content_block"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		PartialJSON string `json:"partial_json"`
	} `json:"delta"`
	Usage *grok.CallUsage `json:"usage"`
}

type block struct {
	Type     string         `json:"type"`
	Text     string         `json:"text"`
	Thinking string         `json:"thinking"`
	Name     string         `json:"name"`
	Input    jsontext.Value `json:"input"`
}

// A stream checks the CLI's output line by line and turns it into a reply.
type stream struct {
	reply   *turn.Reply
	home    grok.Home
	process *grok.Process
	model   string
	choice  turn.Choice
	catalog *toolhost.Catalog

	started  bool // the init frame has passed its checks
	inferred bool // the model has produced something, or been paid for
	streamed bool // the current message is coming as events
	counted  bool // the current message has reported its usage
	finished bool

	tool  block // the call whose input is arriving
	input []byte

	messages  int // one for each model call
	callBytes int // the input of every call so far

	calls []turn.Item
	stop  turn.Stop
	usage *turn.Usage
	spend turn.Spend
}

var (
	errInvalidStream = turn.Fail(turn.InvalidStream)
	errInvalidTool   = turn.Fail(turn.InvalidToolCall)
)

func (s *stream) read(line []byte) error {
	var f frame
	if jsontext.Value(line).Kind() != '{' || acp.Decode(line, &f) != nil {
		return errInvalidStream
	}
	switch {
	case f.Type == "system" && f.Subtype == "init":
		return s.init(f)
	case f.Type == "system" && f.Subtype == "compact_boundary":
		// The CLI has answered an overflow with a summary, and is about to ask again.
		s.inferred, s.spend = true, s.spend.Plus(turn.Spend{Calls: 1})
		return turn.Fail(turn.ContextFull)
	case f.Type == "result":
		return s.result(f)
	case f.Type != "stream_event" && f.Type != "assistant":
		return nil
	}
	s.inferred = true
	if !s.started {
		return errInvalidStream
	}
	if f.Type == "assistant" {
		return s.message(f.Message)
	}
	s.streamed = true
	return s.event(f.Event)
}

// init checks what the CLI gave the model. The CLI holds this frame back until
// the model answers, so one that fails has probably been paid for.
func (s *stream) init(f frame) error {
	switch {
	case !grok.OnlyOurs(f.Tools) || slices.ContainsFunc(f.Servers, func(m server) bool { return m.Name != toolhost.ServerName }):
		s.inferred = true
		return errInvalidTool
	case f.Model != s.model && f.Model != "" && f.Model != "unknown": // "unknown" precedes a sign-in error
		s.inferred = true
		return turn.Fail(turn.UnknownModel)
	}
	s.started = true
	return nil
}

func (s *stream) event(e streamEvent) error {
	switch e.Type {
	case "content_block_start":
		s.tool, s.input, s.counted = e.Block, nil, false
		return checkBlock(e.Block)
	case "content_block_delta":
		s.input = append(s.input, e.Delta.PartialJSON...)
		if len(s.input) > turn.MaxReplyBytes {
			return errInvalidStream
		}
		return s.say(e.Delta.Thinking, e.Delta.Text)
	case "content_block_stop":
		tool := s.tool
		s.tool = block{}
		if len(s.input) > 0 {
			tool.Input = s.input
		}
		return s.call(tool)
	case "message_delta":
		s.count(e.Usage)
	case "message_stop":
		s.handOver()
	}
	return nil
}

// message checks a whole message, and takes its content if no events did.
func (s *stream) message(raw jsontext.Value) error {
	var m struct {
		Content []block         `json:"content"`
		Usage   *grok.CallUsage `json:"usage"`
	}
	if acp.Decode(raw, &m) != nil {
		return errInvalidStream
	}
	streamed := s.streamed
	s.streamed = false
	for _, b := range m.Content {
		err := checkBlock(b)
		if err == nil && !streamed {
			if err = s.say(b.Thinking, b.Text); err == nil {
				err = s.call(b)
			}
		}
		if err != nil {
			return err
		}
	}
	if !streamed {
		s.count(m.Usage)
	}
	s.handOver()
	if s.messages++; s.messages >= turn.MaxUnseenCalls && !s.finished && slices.ContainsFunc(m.Content, isToolUse) {
		return turn.Fail(turn.NoProgress)
	}
	return nil
}

func isToolUse(b block) bool { return b.Type == "tool_use" }

// checkBlock allows text, thought and our tools. Server-side tools have block
// types of their own.
func checkBlock(b block) error {
	if b.Type == "text" || strings.HasSuffix(b.Type, "thinking") || b.Type == "tool_use" && grok.IsOurs(b.Name) {
		return nil
	}
	return errInvalidTool
}

func (s *stream) say(thought, text string) error {
	if !s.reply.Say(turn.Reasoning, thought) || !s.reply.Say(turn.Assistant, text) {
		return errInvalidStream
	}
	return nil
}

func (s *stream) call(b block) error {
	use := grok.Use{Name: b.Name, Input: b.Input}
	s.callBytes += len(b.Input)
	switch {
	case b.Type != "tool_use":
		return nil
	case s.callBytes > turn.MaxReplyBytes:
		return errInvalidStream
	case b.Name == grok.SearchTool:
		s.spend.Searches++
		return nil
	case b.Name == grok.UseTool:
		use = grok.Use{}
		if acp.Decode(b.Input, &use) != nil || use.Name == "" {
			return nil //nolint:nilerr // the CLI fails the call, and the model tries again
		}
	}
	return s.take(use)
}

// take adds a call to the batch, unless its input is one that the CLI rejects.
func (s *stream) take(use grok.Use) error {
	entry, offered := s.catalog.Meant(use.Name)
	if !offered || !s.choice.Allows(entry.ToolName) || len(s.calls) == toolhost.MaxBatch {
		return errInvalidTool
	}
	if use.Input.IsValid(jsontext.AllowDuplicateNames(true)) && (!s.choice.Single || len(s.calls) == 0) {
		s.calls = append(s.calls, entry.Call(unquoted(use.Input)))
	}
	return nil
}

// unquoted takes an object that the model wrote as a string, as the CLI would.
func unquoted(input jsontext.Value) jsontext.Value {
	if inner, err := jsontext.AppendUnquote(nil, input); err == nil && jsontext.Value(inner).Kind() == '{' && jsontext.Value(inner).IsValid() {
		return inner
	}
	return input
}

func (s *stream) count(usage *grok.CallUsage) {
	if usage != nil {
		s.usage, s.counted = new(usage.Usage()), true
		s.spend = s.spend.Plus(s.usage.Spend())
	}
}

// handOver ends a message, and with it the stream if it made calls.
func (s *stream) handOver() {
	s.reply.Break()
	if len(s.calls) > 0 {
		s.stop, s.finished = turn.StopEndTurn, true
	}
}

func (s *stream) result(f frame) error {
	total := f.Usage.Usage().Spend()
	total.Calls = max(f.Turns, s.spend.Calls)
	if f.CostUSD > 0 { // it prints 0 when it does not know
		total.Calls = max(total.Calls, 1)
		total.CostTicks, total.PricedCalls = int64(math.Round(f.CostUSD*turn.TicksPerUSD)), total.Calls
	}
	s.spend = s.spend.Plus(total.Beyond(s.spend))
	s.inferred = s.inferred || total.CostTicks > 0 || f.Usage.Usage().Total() > 0
	s.stop = turn.ParseStop(f.Stop)
	switch failed := f.IsError || strings.HasPrefix(f.Subtype, "error"); {
	case failed && strings.Contains(strings.Join(f.Errors, ""), `"max_tokens_truncation"`):
		s.stop = turn.StopMaxTokens
	case failed:
		return s.home.PrintFailure(s.process, f.Errors)
	case !s.started:
		return errInvalidStream
	}
	s.finished = true
	return nil
}

// stoppedAtCalls finishes a stream that was cut off with its calls held. The
// model call behind them counts even when its usage is unknown.
func (s *stream) stoppedAtCalls(usage *turn.Usage) error {
	if !s.counted {
		s.usage = usage
		s.spend = s.spend.Plus(cmp.Or(usage, new(turn.Usage)).Spend())
	}
	s.handOver()
	if !s.finished {
		return errInvalidTool
	}
	return nil
}
