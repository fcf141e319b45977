package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/chat"
	"gateway/engine/wire/messages"
)

var formats = map[string]func() wire.Format{
	"messages": func() wire.Format { return messages.NewFormat() },
	"chat":     func() wire.Format { return chat.NewFormat() },
}

// outcome is all that can be read from a request.
func outcome(req *wire.Request, err error) (words string) {
	if err == nil {
		_, err = req.Tokens()
	}
	if err != nil {
		return err.Error()
	}
	for i := range req.History {
		it, _ := req.History[i].Get()
		words += fmt.Sprintf("%c%s%s%s ", " UDARCOFXB"[it.Kind], it.CallID, strings.Repeat("+", max(len(it.Parts)-len(it.Text()), 0)), it.Text())
	}
	tools, _ := req.Tools.Get()
	return fmt.Sprint(words, len(tools), " tools", req.Schema)
}

var requests = []struct{ format, members, want string }{
	{"messages", `"system":"s","messages":[{"role":"user","content":"a"}]`, "Ds Ua 0 tools"},
	{"messages", `"messages":[{"role":"user","content":[{"type":"text","text":"a"},{"type":"image","source":{"type":"url"}},{"type":"new","source":7,"note":"n"}]}]`, "Ua U+ Xnote: n 0"},
	{"messages", `"messages":[{"role":"assistant","content":[{"type":"redacted_thinking"},{"type":"server_tool_use"},{"type":"tool_use","id":"1"}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"r"}]}]}]`, "R+ F C1 O1r 0"},
	{"messages", `"messages":[{"role":"user","content":"a"}],"tools":[{"name":"f"},{"type":"web_search_1","name":"w"}],"output_config":{"format":{"schema":{ }}}`, "Ua 1 tools{}"},
	{"messages", `"messages":[{"role":"user","content":"a"}],"output_format":{"schema":7}`, ": output_format.schema must be"},
	{"messages", `"messages":[{"role":"user","content":"a"}],"output_config":{"format":{"type":"json_schema"}}`, "output_config.format.schema must be"},
	{"messages", `"messages":[{"role":"user","content":"a"}],"tool_choice":{"type":"tool"}`, "tool_choice.name is missing"},
	{"messages", `"messages":[]`, "messages is missing or empty"},
	{"messages", `"messages":[{"role":"SECRET","content":"a"}]`, "messages[0].role must be"},
	{"messages", `"messages":[{"role":"user"}]`, "messages[0].content is missing"},
	{"messages", `"messages":[{"role":"user","content":[{"type":"text","text":["SECRET"]}]}]`, "messages[0].content.text must be"},
	{"messages", `"messages":[{"role":"user","content":"a"}],"tools":[{"name":"f"},{"name":"f"}]`, "tools[1] has the name of an earlier tool"},
	{"chat", `"messages":[{"role":"system","content":"s"},{"role":"user","content":[{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"u"}}]}]`, "Ds Ua U+ 0"},
	{"chat", `"messages":[{"role":"assistant","content":null,"reasoning_content":"r","tool_calls":[{"id":"1"}]},{"role":"tool","tool_call_id":"1","content":"x"}]`, "Rr C1 O1x 0"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"tools":[{"type":"function","function":{"name":"f"}}],"response_format":{"type":"json_object"}`, `Ua 1 tools{"type":"object","additionalProperties":true}`},
	{"chat", `"messages":[{"role":"user","content":7}]`, "messages[0].content must be"},
	{"chat", `"messages":[{"role":"tool","content":"SECRET"}]`, "messages[0].tool_call_id is missing"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"n":2`, "n must be 1"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"tool_choice":"SECRET"`, "tool_choice must be"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"stop":null,"tool_choice":{"allowed_tools":{"tools":[{"function":{"name":"f"}}]}}`, "Ua 0"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"functions":[{"name":"SECRET"}]`, "give them as tools"},
	{"chat", `"messages":[{"role":"user","content":"a"}],"stop":7`, "stop must be"},
}

func TestWhatEachFormatReadsAndWhatItRefuses(t *testing.T) {
	for _, test := range requests {
		got := outcome(formats[test.format]().Parse("", []byte(`{"model":"m",`+test.members+"}")))
		if !strings.Contains(got, test.want) || strings.Contains(got, "SECRET") {
			t.Errorf("%s %s\ngot %s, want %s", test.format, test.members, got, test.want)
		}
	}
}

func TestAFailureInMidStreamHasTheFormatsOwnShape(t *testing.T) {
	for name, want := range map[string]string{"messages": "event: error\n" + `data: {"type":"error","error":{"type":"api_error"`, "chat": `data: {"error":{"message":`} {
		encoder := formats[name]().Encoder(&wire.Request{Stream: true})
		encoder.Take()
		encoder.Heartbeat()
		beat := len(encoder.Take())
		encoder.Add(turn.Event{End: &turn.End{Failure: turn.ErrTemporary}})
		if got := string(encoder.Take()); beat == 0 || !strings.HasPrefix(got, want) {
			t.Errorf("%s: a heartbeat of %d bytes, and %s", name, beat, got)
		}
	}
}

func TestAReplyEndsAtTheFirstStopSequence(t *testing.T) {
	for name, test := range map[string]struct{ member, reason string }{
		"messages": {`"stop_sequences":["LOST","END"]`, `"stop_reason":"stop_sequence","stop_sequence":"END"`},
		"chat":     {`"stop":"END"`, `"finish_reason":"stop"`},
	} {
		format, reply := formats[name](), turn.NewReply()
		req, err := format.Parse("", []byte(`{"model":"m","stream":true,"messages":[{"role":"user","content":"a"}],`+test.member+"}"))
		if err != nil {
			t.Fatal(err)
		}
		reply.Say(turn.Assistant, "kept E")
		reply.Say(turn.Assistant, "ND LOST")
		reply.Finish(turn.StopEndTurn, nil, turn.Item{Kind: turn.Call, CallID: "LOST"})
		encoder := wire.StopAt(req.Stops, format.Encoder(req))
		for _, event := range reply.Take(nil) {
			encoder.Add(event)
		}
		if got := string(encoder.Take()); strings.Count(got, `"kept "`) != 1 || strings.Contains(got, "LOST") || !strings.Contains(got, test.reason) {
			t.Errorf("%s sent %s", name, got)
		}
	}
}

// FuzzFormats sends a body, then one that starts like it, then the first again.
func FuzzFormats(f *testing.F) {
	for _, test := range requests {
		f.Add(`{"model":"m",`+test.members, "}", `,"system":[{"type":"text","text":"b"}]}`)
	}
	f.Add(`{"model":"m","messages":[{"role":"user","content":"a"}`, `],"system":"s"}`, `,{"role":"user","content":[null]}],"system":"t"}`)
	f.Fuzz(func(t *testing.T, shared, first, second string) {
		for name, fresh := range formats {
			remembering := fresh()
			for _, rest := range []string{first, second, first} {
				body := []byte(shared + rest)
				if got, want := outcome(remembering.Parse("", body)), outcome(fresh().Parse("", body)); got != want {
					t.Fatalf("%s: %s gave\n%s, want\n%s", name, body, got, want)
				}
			}
		}
	})
}
