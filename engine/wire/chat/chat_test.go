package chat

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// parsed has the parts of a request that the tests compare, all decoded.
type parsed struct {
	Items          []turn.Item
	Tools          []turn.Tool
	Choice         turn.Choice
	Effort, Schema string
	Usage          bool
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
	p = parsed{Choice: req.Choice, Effort: req.Effort, Schema: req.Schema, Usage: req.Usage}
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

func one(role, rest string) string { return `"messages":[{"role":"` + role + `",` + rest + `}]` }

func TestEachMemberOfARequestIsRead(t *testing.T) {
	type parts = []turn.Part
	item := func(it turn.Item) parsed { it.Lax = true; return parsed{Items: []turn.Item{it}} }
	user := func(part turn.Part) parsed { return item(turn.Item{Kind: turn.User, Parts: parts{part}}) }
	const f = `{"type":"function","function":{"name":"f","description":"d","parameters":{ }}}`
	onlyF := []turn.ToolName{{Name: "f"}}
	for _, test := range []struct {
		members string
		want    parsed
	}{
		{one("developer", `"content":"a"`), item(turn.Message(turn.Developer, "a"))},
		{one("user", `"content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}}]`), user(turn.Part{Attachment: &turn.Attachment{MIME: "image/png", Base64: "AA"}})},
		{one("user", `"content":[{"type":"file"}]`), user(turn.Part{Attachment: &turn.Attachment{}})},
		{one("user", `"content":[{"type":"input_audio"}]`), user(turn.Part{Attachment: &turn.Attachment{}})},
		{one("user", `"content":[{"type":"new","note":"n"}]`), user(turn.Part{Text: "note: n"})},
		{one("assistant", `"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]`), item(turn.Item{Kind: turn.Assistant, Parts: parts{{Text: "a"}, {Text: "b"}}})},
		{one("assistant", `"content":"","tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]`), item(turn.Item{Kind: turn.Call, CallID: "1", Tool: onlyF[0], Arguments: "{}"})},
		{one("tool", `"tool_call_id":"1","content":null`), item(turn.Item{Kind: turn.Output, CallID: "1"})},
		{`"tools":[{"type":"web_search"},` + f + `]`, parsed{Tools: []turn.Tool{{Name: "f", Description: "d", Parameters: "{}"}}}},
		{`"tool_choice":"auto","parallel_tool_calls":true`, parsed{}},
		{`"tool_choice":"none"`, parsed{Choice: turn.Choice{None: true}}},
		{`"tool_choice":"required","parallel_tool_calls":false`, parsed{Choice: turn.Choice{Required: true, Single: true}}},
		{`"tool_choice":` + f, parsed{Choice: turn.Choice{Required: true, Only: onlyF}}},
		{`"tool_choice":{"allowed_tools":{"mode":"auto","tools":[` + f + `]}}`, parsed{Choice: turn.Choice{Only: onlyF}}},
		{`"reasoning_effort":"low","stream_options":{"include_usage":true}`, parsed{Effort: "low", Usage: true}},
		{`"response_format":{"type":"json_schema","json_schema":{"schema":{ }}}`, parsed{Schema: "{}"}},
	} {
		got, err := parse(test.members)
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.members, err, diff)
		}
	}
}

func TestARefusalNamesTheMemberAndNeverQuotesIt(t *testing.T) {
	for _, test := range []struct{ members, names string }{
		{`"messages":[]`, "messages is missing"},
		{one("SECRET", `"content":"a"`), "messages[0].role"},
		{one("user", `"content":[{"type":"text","text":["SECRET"]}]`), "messages[0].content.text"},
		{one("assistant", `"tool_calls":[{"function":{"name":"SECRET"}}]`), "messages[0] has a tool call with no id"},
		{`"tools":[{"function":{"description":"SECRET"}}]`, "tools[0].function.name"},
		{`"tools":[{"function":{"name":"f","parameters":"SECRET"}}]`, "tools[0].function.parameters"},
		{`"response_format":{"type":"SECRET"}`, "response_format.type"},
		{`"response_format":{"type":"json_schema"}`, "response_format.json_schema.schema"},
		{`"stop":[` + strings.Repeat(`"SECRET",`, 16) + `"a"]`, "stop has more than 16"},
	} {
		_, err := parse(test.members)
		if f := turn.AsFailure(err, turn.ErrBug); f.Code != turn.InvalidRequest || !strings.Contains(f.Error(), test.names) || strings.Contains(f.Error(), "SECRET") {
			t.Errorf("%s: got %v", test.members, err)
		}
	}
}

var head = regexp.MustCompile(`"id":"chatcmpl-\w+","object":"chat\.([\w.]+)","created":\d+,"model":"m",`)

// encode shortens each head to the kind of its object.
func encode(stream, withUsage bool, produce func(*turn.Reply)) string {
	reply, e := turn.NewReply(), NewFormat().Encoder(&wire.Request{Model: "m", Stream: stream, Usage: withUsage})
	produce(reply)
	for _, ev := range reply.Take(nil) {
		e.Add(ev)
	}
	return head.ReplaceAllString(string(e.Take()), "$1 ")
}

func chunk(delta, finish string) string {
	return `data: {completion.chunk "choices":[{"index":0,"delta":{` + delta + `},"finish_reason":` + finish + `,"logprobs":null}]}` + "\n\n"
}

func TestAReplyIsEncodedWholeOrInChunks(t *testing.T) {
	full := func(r *turn.Reply) {
		r.Say(turn.Assistant, "a")
		r.Say(turn.Reasoning, "hm")
		r.Say(turn.Assistant, "b")
		r.Say(turn.Assistant, "c")
		r.Finish(turn.StopEndTurn, &turn.Usage{FreshInput: 1, CachedInput: 2, Output: 5, Reasoning: 4},
			turn.Item{Kind: turn.Call, CallID: "1", Tool: turn.ToolName{Name: "f"}, Arguments: "{}"},
			turn.Item{Kind: turn.Call, CallID: "2", Tool: turn.ToolName{Name: "f"}, Arguments: "{}"})
	}
	failed := func(r *turn.Reply) { r.Say(turn.Assistant, "a"); r.Fail(turn.ErrBusy) }
	const (
		call  = `"type":"function","function":{"name":"f","arguments":"{}"}}`
		usage = `"usage":{"prompt_tokens":3,"completion_tokens":5,"total_tokens":8,"prompt_tokens_details":{"cached_tokens":2},"completion_tokens_details":{"reasoning_tokens":4}}}`
		done  = "data: [DONE]\n\n"
	)
	opening := chunk(`"role":"assistant","content":null`, "null") + chunk(`"content":"a"`, "null")
	chunks := opening + chunk(`"content":null,"reasoning_content":"hm"`, "null") + chunk(`"content":"\n\nb"`, "null") + chunk(`"content":"c"`, "null") +
		chunk(`"content":null,"tool_calls":[{"index":0,"id":"1",`+call+`]`, "null") +
		chunk(`"content":null,"tool_calls":[{"index":1,"id":"2",`+call+`]`, "null") + chunk(`"content":null`, `"tool_calls"`)
	for name, test := range map[string]struct{ got, want string }{
		"whole": {encode(false, false, full), `{completion "choices":[{"index":0,"message":{"role":"assistant","content":"a\n\nbc","reasoning_content":"hm",` +
			`"tool_calls":[{"id":"1",` + call + `,{"id":"2",` + call + `],"refusal":null},"finish_reason":"tool_calls","logprobs":null}],` + usage},
		"streamed":            {encode(true, false, full), chunks + done},
		"streamed with usage": {encode(true, true, full), chunks + `data: {completion.chunk "choices":[],` + usage + "\n\n" + done},
		"failed, with no finish": {encode(true, true, failed),
			opening + `data: {"error":{"message":"` + turn.ErrBusy.Error() + `","type":"server_error","code":"temporary_failure","param":null}}` + "\n\n"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, test.got, test.want)
		}
	}
}

func TestEachStopHasItsFinishReason(t *testing.T) {
	for stop, reason := range map[turn.Stop]string{turn.StopEndTurn: "stop", turn.StopMaxTokens: "length", turn.StopRefusal: "content_filter"} {
		for _, stream := range []bool{false, true} {
			if got := encode(stream, false, func(r *turn.Reply) { r.Finish(stop, nil) }); !strings.Contains(got, `"finish_reason":"`+reason+`"`) {
				t.Errorf("want %s in %s", reason, got)
			}
		}
	}
}
