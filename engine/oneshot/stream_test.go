package oneshot

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gateway/engine/client/codex"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

const (
	initFrame = `{"type":"system","subtype":"init","model":"m","tools":["search_tool","use_tool","gateway__exec"],"mcp_servers":[{"name":"gateway"}]}` + "\n"
	success   = `{"type":"result","subtype":"success","stop_reason":"end_turn","num_turns":1,"total_cost_usd":0.002,"usage":{"input_tokens":6,"cache_read_input_tokens":4,"output_tokens":2}}` + "\n"
)

var (
	tools       = []turn.Tool{{Name: "exec"}}
	usageEvent  = event(`{"type":"message_delta","usage":{"input_tokens":6,"cache_read_input_tokens":4,"output_tokens":2}}`)
	messageStop = event(`{"type":"message_stop"}`)
	hello       = blockOf(`{"type":"text"}`, `{"text":"hello"}`)
	execCall    = use("use_tool", `{"tool_name":"gateway__exec","tool_input":{"n":7.0}}`)
)

func event(e string) string { return `{"type":"stream_event","event":` + e + "}\n" }

func blockOf(start, delta string) string {
	return event(`{"type":"content_block_start","content_block":`+start+`}`) +
		event(`{"type":"content_block_delta","delta":`+delta+`}`) + event(`{"type":"content_block_stop"}`)
}

func use(name, input string) string {
	return blockOf(fmt.Sprintf(`{"type":"tool_use","name":%q,"input":{}}`, name), fmt.Sprintf(`{"partial_json":%q}`, input))
}

func whole(blocks string) string {
	return `{"type":"assistant","message":{"content":[` + blocks + "]}}\n"
}

func failure(text string) string {
	return fmt.Sprintf(`{"type":"result","subtype":"error_during_execution","is_error":true,"stop_reason":null,"errors":[%q]}`+"\n", text)
}

func play(home, output string, choice turn.Choice) (*stream, error) {
	s := newStream(grok.Home(home), "m", &turn.Request{Choice: choice, Client: codex.Dialect.Client}, turn.NewReply())
	s.catalog = toolhost.NewCatalog(tools)
	return s, feed(s, strings.NewReader(output), nil)
}

func codeOf(err error) turn.Code {
	if err == nil {
		return ""
	}
	return turn.AsFailure(err, new(turn.Failure)).Code
}

var failingStreams = map[string]struct {
	output string
	want   turn.Code
}{
	"init lists a native tool":    {strings.Replace(initFrame, "use_tool", "read_file", 1), turn.InvalidToolCall},
	"init lists a foreign tool":   {strings.Replace(initFrame, "gateway__", "other__", 1), turn.InvalidToolCall},
	"init lists another server":   {strings.Replace(initFrame, `"gateway"`, `"other"`, 1), turn.InvalidToolCall},
	"a native tool":               {initFrame + use("run_terminal_command", "{}"), turn.InvalidToolCall},
	"a native tool, not streamed": {initFrame + hello + whole(`{"type":"tool_use","name":"write"}`), turn.InvalidToolCall},
	"a server-side tool":          {initFrame + blockOf(`{"type":"server_tool_use","name":"use_tool"}`, "{}"), turn.InvalidToolCall},
	"a server-side result":        {initFrame + whole(`{"type":"web_search_tool_result"}`), turn.InvalidToolCall},
	"a compaction":                {initFrame + `{"type":"system","subtype":"compact_boundary"}` + "\n", turn.ContextFull},
	"a tool that was not offered": {initFrame + use("gateway__nope", "{}"), turn.InvalidToolCall},
	"another model":               {strings.Replace(initFrame, `"m"`, `"default"`, 1), turn.UnknownModel},
	"content before init":         {hello, turn.InvalidStream},
	"success before init":         {success, turn.InvalidStream},
	"null":                        {initFrame + "null\n", turn.InvalidStream},
	"words":                       {initFrame + "SECRET\n", turn.InvalidStream},
	"a field of the wrong type":   {initFrame + blockOf(`{"type":"text"}`, `{"text":["SECRET"]}`), turn.InvalidStream},
	"signed out":                  {`{"type":"system","subtype":"init","model":"unknown"}` + "\n" + failure("Not signed in. SECRET"), turn.SignedOut},
	"no credit":                   {initFrame + failure("API error (status 402 Payment Required): SECRET"), turn.AllowanceSpent},
	"an unknown error":            {initFrame + hello + failure("SECRET"), turn.Temporary},
}

func TestStreamsThatFail(t *testing.T) {
	home := t.TempDir()
	for name, c := range failingStreams {
		if _, err := play(home, c.output+messageStop+success, turn.Choice{}); codeOf(err) != c.want || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %s: %v", name, codeOf(err), err)
		}
	}
}

func TestAFloodOfCallsIsCutOff(t *testing.T) {
	big := whole(`{"type":"tool_use","name":"search_tool","input":"` + strings.Repeat("x", turn.MaxReplyBytes/2) + `"}`)
	for want, output := range map[turn.Code]string{
		turn.InvalidToolCall: strings.Repeat(execCall, toolhost.MaxBatch+1),
		turn.InvalidStream:   big + big,
	} {
		if _, err := play(t.TempDir(), initFrame+output, turn.Choice{}); codeOf(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatAStreamYields(t *testing.T) {
	const text = `{"type":"text","text":"hello"}`
	for name, c := range map[string]struct {
		output string
		choice turn.Choice
		want   string
	}{
		"text comes once":          {output: hello + messageStop + whole(text) + success, want: "hello|end_turn"},
		"with no events":           {output: whole(`{"type":"thinking","thinking":"hm"},`+text) + success, want: "hm|hello|end_turn"},
		"messages stay apart":      {output: hello + use("search_tool", "{}") + messageStop + hello + messageStop + success, want: "hello|hello|end_turn"},
		"a batch ends the stream":  {output: execCall + use("gateway__exec", `{"n":8}`) + messageStop + hello, want: `{"n":7}|{"n":8}|end_turn`},
		"input as a string":        {output: use("use_tool", `{"tool_name":"gateway__exec","tool_input":"{\"n\":1}"}`) + messageStop, want: `{"n":1}|end_turn`},
		"a broken call is skipped": {output: use("use_tool", `{"tool_name":`) + messageStop + execCall + messageStop, want: `{"n":7}|end_turn`},
		"one call at a time":       {output: execCall + execCall + messageStop, choice: turn.Choice{Single: true}, want: `{"n":7}|end_turn`},
		"cut at the output limit":  {output: hello + messageStop + failure(`{"error_kind": "max_tokens_truncation"}`), want: "hello|max_tokens"},
		"an unknown stop":          {output: `{"type":"new"}` + "\n" + strings.Replace(success, "end_turn", "SECRET", 1), want: "unknown"},
	} {
		s, err := play(t.TempDir(), initFrame+c.output, c.choice)
		got := ""
		for _, item := range append(s.reply.Items(), s.calls...) {
			got += item.Text() + item.Arguments + "|"
		}
		got += string(s.stop)
		if err != nil || !s.finished || got != c.want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestACallThatTheChoiceForbidsFails(t *testing.T) {
	if _, err := play(t.TempDir(), initFrame+execCall, turn.Choice{None: true}); codeOf(err) != turn.InvalidToolCall {
		t.Errorf("got %v", err)
	}
}

func TestWordsInPlaceOfARequiredCallFail(t *testing.T) {
	for output, want := range map[string]turn.Code{hello + success: turn.ErrNoCall.Code, hello + execCall + messageStop: ""} {
		if _, err := play(t.TempDir(), initFrame+output, turn.Choice{Required: true}); codeOf(err) != want {
			t.Errorf("got %v", err)
		}
	}
}

func TestUsageIsTheLastCallsAndSpendIsTheSum(t *testing.T) {
	step := usageEvent + messageStop
	result := `{"type":"result","num_turns":2,"total_cost_usd":0.0024,"usage":{"input_tokens":12,"cache_read_input_tokens":8,"output_tokens":4}}` + "\n"
	s, err := play(t.TempDir(), initFrame+use("search_tool", "{}")+step+hello+step+result, turn.Choice{})
	want := turn.Spend{FreshInput: 12, CachedInput: 8, Output: 4, Calls: 2, LookUps: 1, CostTicks: 24_000_000, PricedCalls: 2}
	if err != nil || s.spend != want || s.usage.Total() != 12 {
		t.Errorf("spend %+v, usage %+v, %v", s.spend, s.usage, err)
	}
}

func TestTheCallBehindAHeldBatchCountsOnce(t *testing.T) {
	logged := &turn.Usage{FreshInput: 6, CachedInput: 4, Output: 2}
	for name, c := range map[string]struct {
		output string
		logged *turn.Usage
		want   turn.Spend
	}{
		"unknown":         {execCall, nil, turn.Spend{Calls: 1}},
		"from the log":    {execCall, logged, logged.Spend()},
		"printed as well": {execCall + usageEvent, logged, logged.Spend()},
	} {
		s, _ := play(t.TempDir(), initFrame+c.output, turn.Choice{})
		if err := s.stoppedAtCalls(c.logged); err != nil || s.spend != c.want {
			t.Errorf("%s: %+v, %v", name, s.spend, err)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(initFrame + hello + execCall + usageEvent + messageStop)
	f.Add(initFrame + hello + success)
	for _, c := range failingStreams {
		f.Add(c.output)
	}
	home := f.TempDir()
	f.Fuzz(func(t *testing.T, output string) {
		s, err := play(home, output, turn.Choice{})
		if _, ok := errors.AsType[*turn.Failure](err); err != nil && (!ok || s.finished || strings.Contains(err.Error(), "SECRET")) {
			t.Fatalf("failed with %v", err)
		}
		if yielded := !s.reply.Empty() || len(s.calls) > 0; yielded && (!s.Started || !s.Inferred) {
			t.Fatal("content came unchecked or uncounted")
		}
		for _, call := range s.calls {
			if call.Tool != tools[0].ToolName || !strings.HasPrefix(call.Arguments, "{") {
				t.Fatalf("handed over %+v", call)
			}
		}
	})
}
