package messages

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// parsed has the parts of a request that the tests compare, all decoded.
type parsed struct {
	Items               []turn.Item
	Tools               []turn.Tool
	Choice              turn.Choice
	Effort, Schema      string
	Reasoning, OneToken bool
}

// parse adds a message if the members have none, and leaves it out of the result.
func parse(members string) (p parsed, err error) {
	if !strings.HasPrefix(members, `"messages"`) {
		members += `,"messages":[{"role":"user","content":"hi"}]`
	}
	req, err := NewFormat().Parse("", []byte(`{"model":"m",`+members+`}`))
	if err != nil {
		return p, err
	}
	p = parsed{Choice: req.Choice, Effort: req.Effort, Schema: req.Schema, Reasoning: req.Reasoning, OneToken: req.OneToken}
	for i := range req.History {
		it, err := req.History[i].Get()
		if err != nil {
			return p, err
		}
		if it.Text() != "hi" {
			p.Items = append(p.Items, it)
		}
	}
	p.Tools, err = req.Tools.Get()
	return p, err
}

func one(role, block string) string {
	return `"messages":[{"role":"` + role + `","content":[` + block + `]}]`
}

func TestEachMemberOfARequestIsRead(t *testing.T) {
	type parts = []turn.Part
	item := func(it turn.Item) parsed { it.Lax = true; return parsed{Items: []turn.Item{it}} }
	user := func(part turn.Part) parsed { return item(turn.Item{Kind: turn.User, Parts: parts{part}}) }
	const image = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA"}}`
	png, f := turn.Part{Attachment: &turn.Attachment{MIME: "image/png", Base64: "AA"}}, turn.ToolName{Name: "f"}
	for _, test := range []struct {
		members string
		want    parsed
	}{
		{`"system":[{"type":"text","text":"a"}]`, item(turn.Message(turn.Developer, "a"))},
		{one("system", `{"type":"text","text":"a"}`), item(turn.Message(turn.Developer, "a"))},
		{one("assistant", `{"type":"text","text":"a"}`), item(turn.Message(turn.Assistant, "a"))},
		{one("assistant", `{"type":"thinking","thinking":"a"}`), item(turn.Message(turn.Reasoning, "a"))},
		{one("assistant", `{"type":"tool_use","id":"1","name":"f","input":{"a":1}}`), item(turn.Item{Kind: turn.Call, CallID: "1", Tool: f, Arguments: `{"a":1}`})},
		{one("user", image), user(png)},
		{one("user", `{"type":"document","source":{"type":"text","data":"a"}}`), user(turn.Part{Text: "a"})},
		{one("user", `{"type":"document","source":{"type":"base64","data":"AA"}}`), user(turn.Part{Attachment: &turn.Attachment{}})},
		{one("user", `{"type":"tool_result","tool_use_id":"1","content":[`+image+`]}`), item(turn.Item{Kind: turn.Output, CallID: "1", Parts: parts{png}})},
		{one("user", `{"type":"tool_result","tool_use_id":"1","is_error":true,"content":"a"}`),
			item(turn.Item{Kind: turn.Output, CallID: "1", Cue: turn.Errored, Parts: parts{{Text: "The tool failed:"}, {Text: "a"}}})},
		{`"tools":[{"type":"custom","name":"f","description":"d","input_schema":{ }}]`, parsed{Tools: []turn.Tool{{Name: "f", Description: "d", Parameters: "{}"}}}},
		{`"tool_choice":{"type":"auto"},"thinking":{"type":"disabled"},"max_tokens":10`, parsed{}},
		{`"tool_choice":{"type":"none"}`, parsed{Choice: turn.Choice{None: true}}},
		{`"tool_choice":{"type":"any","disable_parallel_tool_use":true}`, parsed{Choice: turn.Choice{Required: true, Single: true}}},
		{`"tool_choice":{"type":"tool","name":"f"}`, parsed{Choice: turn.Choice{Required: true, Only: []turn.ToolName{f}}}},
		{`"thinking":{"type":"adaptive"},"output_config":{"effort":"low"}`, parsed{Reasoning: true, Effort: "low"}},
		{`"output_format":{"schema":{ }},"max_tokens":1`, parsed{Schema: "{}", OneToken: true}},
	} {
		got, err := parse(test.members)
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.members, err, diff)
		}
	}
}

func TestARefusalNamesTheMemberAndNeverQuotesIt(t *testing.T) {
	for _, test := range []struct{ members, names string }{
		{`"system":[{"text":"SECRET"}]`, "system[0] has a block with no type"},
		{one("assistant", `{"type":"tool_use","name":"SECRET"}`), "messages[0].content has a tool_use with no id"},
		{one("user", `{"type":"tool_result","content":"SECRET"}`), "messages[0].content has a tool_result with no tool_use_id"},
		{`"tools":[{"description":"SECRET"}]`, "tools[0].name"},
		{`"tools":[{"name":"f","input_schema":"SECRET"}]`, "tools[0].input_schema"},
		{`"tool_choice":{"type":"SECRET"}`, "tool_choice.type"},
		{`"output_config":{"format":{"schema":"SECRET"}}`, "output_config.format.schema"},
		{`"stop_sequences":[` + strings.Repeat(`"SECRET",`, 16) + `"a"]`, "stop_sequences has more than 16"},
	} {
		_, err := parse(test.members)
		if f := turn.AsFailure(err, turn.ErrBug); f.Code != turn.InvalidRequest || !strings.Contains(f.Error(), test.names) || strings.Contains(f.Error(), "SECRET") {
			t.Errorf("%s: got %v", test.members, err)
		}
	}
}

var head = regexp.MustCompile(`"id":"msg_\w+","type":"message","role":"assistant","model":"m",`)

// encode leaves out the head of the message, which has a random id.
func encode(stream, reasoning bool, produce func(*turn.Reply)) string {
	reply, e := turn.NewReply(), NewFormat().Encoder(&wire.Request{Model: "m", Stream: stream, Reasoning: reasoning})
	produce(reply)
	for _, ev := range reply.Take(nil) {
		e.Add(ev)
	}
	return head.ReplaceAllString(string(e.Take()), "")
}

func sent(name, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, members)
}

func blockEvents(index int, start, delta string) string {
	at := fmt.Sprint(`,"index":`, index)
	return sent("content_block_start", at+`,"content_block":`+start) + sent("content_block_delta", at+`,"delta":`+delta) + sent("content_block_stop", at)
}

func TestAReplyIsEncodedWholeOrAsEvents(t *testing.T) {
	full := func(r *turn.Reply) {
		r.Say(turn.Reasoning, "hm")
		r.Say(turn.Assistant, "a")
		r.Finish(turn.StopEndTurn, &turn.Usage{FreshInput: 1, CachedInput: 2, Output: 4},
			turn.Item{Kind: turn.Call, CallID: "1", Tool: turn.ToolName{Name: "f"}, Arguments: `{"a":1}`})
	}
	failed := func(r *turn.Reply) { r.Say(turn.Assistant, "a"); r.Break(); r.Fail(turn.ErrRateLimited) }
	const (
		call    = `{"type":"tool_use","id":"1","name":"f","input":`
		direct  = `,"caller":{"type":"direct"}}`
		noStop  = `"stop_sequence":null,"stop_details":null,"container":null`
		unknown = `"cache_creation":null,"server_tool_use":null,"service_tier":null,"inference_geo":null,"speed":null}`
		stop    = `"stop_reason":"tool_use",` + noStop
		usage   = `,"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":0,"output_tokens":4,` +
			`"output_tokens_details":{"thinking_tokens":0},` + unknown
		rest = `{"type":"text","text":"a","citations":null},` + call + `{"a":1}` + direct + `],` + stop + usage + `,"diagnostics":null}`
	)
	opening := sent("message_start", `,"message":{"content":[],"stop_reason":null,`+noStop+
		`,"usage":{"input_tokens":0,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":0,"output_tokens_details":null,`+
		unknown+`,"diagnostics":null}`)
	thought := blockEvents(0, `{"type":"thinking","thinking":"","signature":""}`, `{"type":"thinking_delta","thinking":"hm"}`)
	text := func(i int) string {
		return blockEvents(i, `{"type":"text","text":"","citations":null}`, `{"type":"text_delta","text":"a"}`)
	}
	closing := func(i int) string {
		return blockEvents(i, call+`{}`+direct, `{"type":"input_json_delta","partial_json":"{\"a\":1}"}`) + sent("message_delta", `,"delta":{`+stop+`}`+usage) + sent("message_stop", "")
	}
	for name, test := range map[string]struct{ got, want string }{
		"whole":                  {encode(false, true, full), `{"content":[{"type":"thinking","thinking":"hm","signature":""},` + rest},
		"whole, thinking off":    {encode(false, false, full), `{"content":[` + rest},
		"streamed":               {encode(true, true, full), opening + thought + text(1) + closing(2)},
		"streamed, thinking off": {encode(true, false, full), opening + text(0) + closing(1)},
		"failed, with no stop": {encode(true, true, failed),
			opening + text(0) + sent("error", `,"error":{"type":"rate_limit_error","message":"`+turn.ErrRateLimited.Error()+`","code":"rate_limit"},"request_id":null`)},
	} {
		if test.got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, test.got, test.want)
		}
	}
}

func TestEachStopHasItsReason(t *testing.T) {
	for stop, reason := range map[turn.Stop]string{turn.StopEndTurn: "end_turn", turn.StopMaxTokens: "max_tokens", turn.StopRefusal: "refusal"} {
		for _, stream := range []bool{false, true} {
			if got := encode(stream, false, func(r *turn.Reply) { r.Finish(stop, nil) }); !strings.Contains(got, `"stop_reason":"`+reason+`"`) {
				t.Errorf("want %s in %s", reason, got)
			}
		}
	}
}

func TestARefusalHasDetails(t *testing.T) {
	const want = `"stop_details":{"type":"refusal","category":null,"explanation":null}`
	for _, stream := range []bool{false, true} {
		if got := encode(stream, false, func(r *turn.Reply) { r.Finish(turn.StopRefusal, nil) }); !strings.Contains(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAThreadGetsTheErrorAtWhichAnSDKDoesWithout(t *testing.T) {
	_, err := NewFormat().Parse("", []byte(`{"model":"m","messages":[{"role":"user","content":"a"}],"thread":{"type":"create"}}`))
	f := turn.AsFailure(err, turn.ErrTemporary)
	if got := string(NewFormat().ErrorBody(f)); f.Code.Status() != 400 || !strings.Contains(got, `"details":{"error_code":"thread_unsupported_request"}`) {
		t.Errorf("got %s", got)
	}
}

func TestCountingRefusesNoMember(t *testing.T) {
	req, err := Counter{NewFormat()}.Parse("", []byte(`{"model":"m","messages":[{"role":"assistant","content":"a"}],"top_k":5}`))
	if err != nil || req.Unhonoured != nil {
		t.Errorf("got %+v, %v", req, err)
	}
}
