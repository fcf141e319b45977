package groktest

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"strings"
	"sync"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/scripted"
)

// The real CLI's limits on calls in flight, and on equal calls in a row.
const (
	maxInFlight = 16
	maxRepeats  = 12
)

type tally struct {
	scripted.Usage
	calls int64
}

func (t *tally) add(u scripted.Usage) {
	t.Input, t.Cached, t.Output = t.Input+u.Input, t.Cached+u.Cached, t.Output+u.Output
	t.CostTicks, t.calls = t.CostTicks+u.CostTicks, t.calls+1
}

func (t tally) fields() string {
	return fmt.Sprintf(`"inputTokens":%d,"cachedReadTokens":%d,"outputTokens":%d,"modelCalls":%d,"costUsdTicks":%d`,
		t.Input, t.Cached, t.Output, t.calls, t.CostTicks)
}

func callUsage(u scripted.Usage) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}`, u.Input-u.Cached, u.Cached, u.Output)
}

// failureOf is the error that a Reject, Drop or Truncate becomes.
func failureOf(s scripted.Step) *acp.Error {
	words := encode(fmt.Sprintf("API error (status %d): %s", s.Status, s.Text))
	switch {
	case s.Kind == scripted.KindTruncate:
		return &acp.Error{Code: -32603, Message: "Internal error", Data: raw(`{"error_kind":"max_tokens_truncation"}`)}
	case s.Kind == scripted.KindDrop:
		return &acp.Error{Code: -32603, Message: "Internal error", Data: raw(`"the stream broke"`)}
	case s.Status == 429:
		return &acp.Error{Code: -32003, Message: "Rate limited", Data: words}
	default:
		return &acp.Error{Code: -32603, Message: "Internal error", Data: raw(`{"message":%s,"http_status":%d}`, words, s.Status)}
	}
}

// A fakeTurn is one prompt in progress.
type fakeTurn struct {
	*agent
	ctx         context.Context
	last, total tally
}

func (a *agent) locked(work func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	work()
}

// runTurn returns the prompt's result or error.
func (a *agent) runTurn(ctx context.Context, schema jsontext.Value) any {
	t := &fakeTurn{agent: a, ctx: ctx}
	defer a.locked(func() {
		a.interjections = nil
		a.transcript.closeCalls()
	})
	for previous, repeats := "", 0; ; {
		calls, failure := t.callModel(schema)
		switch {
		case ctx.Err() != nil:
			return t.result("cancelled", "")
		case failure != nil:
			return failure
		case len(calls) == 0:
			return t.result("end_turn", "")
		case !t.runCalls(calls):
			return t.result("cancelled", "")
		}
		a.locked(func() {
			for _, text := range a.interjections {
				a.transcript.add(line{Type: "user", Content: text, Synthetic: "interjection"})
			}
			a.interjections = nil
		})
		repeats++
		if calls[0].Text != previous {
			previous, repeats = calls[0].Text, 1
		}
		if repeats == maxRepeats {
			return t.result("end_turn", "action_stationarity")
		}
	}
}

func (t *fakeTurn) result(stop, category string) jsontext.Value {
	if t.Plain {
		return raw(`{"stopReason":%q}`, stop)
	}
	return raw(`{"stopReason":%q,"_meta":{%s,"usage":{%s},"cancellationCategory":%q}}`, stop, t.last.fields(), t.total.fields(), category)
}

func (t *fakeTurn) callModel(schema jsontext.Value) (calls []scripted.Step, failure *acp.Error) {
	var req *scripted.Request
	t.locked(func() { req = t.transcript.request() })
	if req.Output.Format.Schema = schema; os.Getenv("GROK_BACKEND_SEARCH") == "1" {
		req.Tools = append(req.Tools, scripted.Tool{Type: "web_search"})
	}
	said, usage := line{Type: "assistant"}, scripted.UsualUsage
	for step := range t.think(t.ctx, req) {
		switch step.Kind {
		case scripted.KindText:
			said.Content += step.Text
			t.update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%s}`, encode(step.Text))
		case scripted.KindThought:
			t.update(`"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":%s}`, encode(step.Text))
		case scripted.KindSearch:
			t.update(`"sessionUpdate":"tool_call","toolCallId":%q,"status":"in_progress","rawInput":{"variant":"WebSearch"},"_meta":{"backend":true}`, step.CallID)
			t.update(`"sessionUpdate":"tool_call_update","toolCallId":%q,"status":"completed","rawOutput":{"action":{"query":%q,"sources":[{"url":%q}]}}`,
				step.CallID, step.Text, step.Source)
		case scripted.KindUsage:
			usage = step.Usage
		case scripted.KindReject, scripted.KindDrop, scripted.KindTruncate:
			return nil, failureOf(step)
		default:
			calls, said.Calls = append(calls, step), append(said.Calls, lineCall{step.CallID, step.Text})
		}
	}
	t.locked(func() {
		t.transcript.add(said)
		t.spent.add(usage)
	})
	t.last = tally{usage, 1}
	t.total.add(usage)
	t.extension("_x.ai/session_notification", fmt.Sprintf(`{"update":{"sessionUpdate":"response_completed","usage":%s}}`, callUsage(usage)))
	return calls, nil
}

type useInput struct {
	Name  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
}

// runCalls asks about every call before it sends any. A rejection cancels the
// calls after it, and like a cancelled prompt makes it report false.
func (t *fakeTurn) runCalls(calls []scripted.Step) bool {
	var (
		allowed  []scripted.Step
		rejected bool
	)
	for i := 0; i < len(calls) && !rejected; i++ {
		call := calls[i]
		t.update(`"sessionUpdate":"tool_call","toolCallId":%q,"title":%q`, call.CallID, call.Tool)
		switch {
		case call.Kind == stepRunNative || call.Tool == "search_tool":
			t.finishCall(call, "completed", "done")
		case call.Kind == scripted.KindCall && call.Tool != "use_tool", !jsontext.Value(call.Text).IsValid():
			t.finishCall(call, "failed", "Tool not found")
		case t.Unasked || t.ask(call):
			allowed = append(allowed, call)
		default:
			rejected = true
		}
	}
	var running sync.WaitGroup
	slots := make(chan struct{}, maxInFlight)
	for _, call := range allowed {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.send(call)
		})
	}
	running.Wait()
	return t.ctx.Err() == nil && !rejected
}

func (t *fakeTurn) ask(call scripted.Step) bool {
	var answer struct {
		Outcome struct {
			Option string `json:"optionId"`
		} `json:"outcome"`
	}
	err := t.conn.Call(t.ctx, "session/request_permission", raw(`{"toolCall":{"toolCallId":%q,"title":%q,"rawInput":%s},"options":[`+
		`{"optionId":"always","kind":"allow_always"},{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}`,
		call.CallID, call.Tool, call.Text), &answer)
	return err == nil && answer.Outcome.Option == "yes"
}

func (t *fakeTurn) send(call scripted.Step) {
	var (
		use    useInput
		result struct {
			Content []block `json:"content"`
		}
	)
	_ = json.Unmarshal([]byte(call.Text), &use)
	arguments := raw(`{"name":%q,"arguments":%s}`, strings.TrimPrefix(use.Name, "gateway__"), use.Input)
	switch err := callMCP(t.ctx, t.endpoint, "tools/call", arguments, &result); {
	case t.ctx.Err() != nil:
	case err != nil:
		t.finishCall(call, "failed", "Tool call failed")
	default:
		t.finishCall(call, "completed", textOf(result.Content))
	}
}

func (t *fakeTurn) finishCall(call scripted.Step, status, output string) {
	t.locked(func() { t.transcript.add(line{Type: "tool_result", CallID: call.CallID, Content: output}) })
	t.update(`"sessionUpdate":"tool_call_update","toolCallId":%q,"status":%q`, call.CallID, status)
}
