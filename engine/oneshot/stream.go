package oneshot

import (
	"cmp"
	"encoding/json/jsontext"

	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// A stream turns the CLI's events into a reply.
type stream struct {
	grok.Printout
	req     *turn.Request
	reply   *turn.Reply
	catalog *toolhost.Catalog

	counted  bool // the latest model call has reported its usage
	tries    int  // model calls that used tools and gave the caller none to run
	finished bool
	// calling is set while a model call is under way, and writing once it has output.
	calling, writing bool

	calls []turn.Item
	stop  turn.Stop
	usage *turn.Usage
	spend turn.Spend
}

func newStream(home grok.Home, model string, req *turn.Request, reply *turn.Reply) *stream {
	s := &stream{req: req, reply: reply}
	s.Printout = grok.Printout{Home: home, Model: model, MaySearch: req.Search.On, Emit: s.handle}
	return s
}

func (s *stream) handle(event grok.Event) error {
	switch e := event.(type) {
	case grok.Text:
		return s.say(e)
	case grok.ToolStarted:
		if s.counted = false; e.LookUp {
			s.spend.LookUps++
		}
	case grok.SearchBegan:
		s.calling, s.writing = true, true
		s.spend.WebSearches++
		if f := s.req.Search.Check(int(s.spend.WebSearches)); f != nil {
			return f
		}
	case grok.SearchEnded:
		if !s.reply.Searched(e.Search) {
			return turn.ErrInvalidStream
		}
	case grok.ToolUse:
		return s.take(e)
	case grok.ModelCall:
		s.usage, s.counted, s.spend = &e.Usage, true, s.spend.Plus(e.Usage.Spend())
		s.calling, s.writing = false, false
	case grok.MessageEnd:
		if s.handOver(); e.UsedTools && !s.finished {
			s.tries, s.calling = s.tries+1, true
		}
		if s.tries >= turn.MaxUnseenCalls {
			return turn.ErrNoProgress
		}
	case grok.PromptEnd:
		return s.end(e)
	}
	return nil
}

func (s *stream) say(text grok.Text) error {
	if !s.reply.Say(text.Kind, text.Text) {
		return turn.ErrInvalidStream
	}
	s.calling, s.writing = true, true
	if s.reply.Rambling() {
		return turn.ErrRambling.Saying("The gateway stopped this reply because the model kept writing the same words, so ask in another way.")
	}
	return nil
}

// take adds a call to the batch, unless its input is one that the CLI rejects.
func (s *stream) take(use grok.ToolUse) error {
	entry, allowed := s.catalog.Allowed(use.Name, s.req.Choice)
	if !allowed || len(s.calls) == toolhost.MaxBatch {
		return turn.ErrInvalidToolCall
	}
	if use.Input.IsValid(jsontext.AllowDuplicateNames(true)) && (!s.req.Choice.Single || len(s.calls) == 0) {
		call := entry.Call(use.Input)
		s.req.Repair(&call)
		s.calls = append(s.calls, call)
	}
	return nil
}

// handOver ends a message, and with it the stream if it made calls.
func (s *stream) handOver() {
	s.reply.Break()
	if len(s.calls) > 0 {
		s.stop, s.finished = turn.StopEndTurn, true
	}
}

func (s *stream) end(e grok.PromptEnd) error {
	rest := e.Spend.Beyond(s.spend)
	s.spend, s.calling = s.spend.Plus(rest), s.calling && rest.Calls == 0
	if s.spend.CostTicks > 0 { // the cost is that of the whole run
		s.spend.PricedCalls = s.spend.Calls
	}
	s.spend.Calls += e.Unreported
	if e.Failure != nil && e.Stop != turn.StopRefusal { // the CLI counts a filtered reply as an error
		return e.Failure
	}
	if (s.req.Choice.Required || s.req.Search.Required) && s.spend.WebSearches == 0 && e.Stop == turn.StopEndTurn { // a call would have ended the stream by now
		return turn.ErrNoCall
	}
	s.stop, s.finished = e.Stop, true
	return nil
}

// stoppedAtCalls finishes a stream that was cut off with its calls held. The
// model call behind them counts even when its usage is unknown.
func (s *stream) stoppedAtCalls(usage *turn.Usage) error {
	if !s.counted {
		s.usage = usage
		s.spend = s.spend.Plus(cmp.Or(usage, new(turn.Usage)).Spend())
	}
	if s.handOver(); !s.finished {
		return turn.ErrInvalidToolCall
	}
	return nil
}
