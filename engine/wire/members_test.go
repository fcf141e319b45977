package wire_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/responses"
)

// parse reads a short request in one of the three formats, with more members or other ones.
func parse(format, members string) (*wire.Request, error) {
	if format == "responses" {
		return responses.NewFormat().Parse("", []byte(`{"model":"m","input":"a",`+members+"}"))
	}
	return formats[format]().Parse("", []byte(`{"model":"m","messages":[{"role":"user","content":"a"}],`+members+"}"))
}

// members has, for each, the words of its refusal, or none if it passes.
var members = []struct{ format, members, refusal string }{
	{"responses", `"user":"u","metadata":{"a":"b"},"background":false,"include":["reasoning.encrypted_content"],"top_logprobs":0,"prompt":null`, ""},
	{"responses", `"presence_penalty":-0.0,"truncation":"auto","text":{"verbosity":"low"},"tools":[{"type":"web_search_preview"},{"type":"custom"}]`, ""},
	{"responses", `"input":[{"role":"assistant","content":"a"}]`, ""},
	{"responses", `"conversation":{"id":"SECRET"}`, "support conversation"},
	{"responses", `"prompt":{"id":"SECRET"}`, "support prompt"},
	{"responses", `"background":true`, "support background"},
	{"responses", `"top_logprobs":10`, "support top_logprobs"},
	{"responses", `"include":["message.output_text.logprobs"]`, "logprobs in include"},
	{"responses", `"frequency_penalty":0.01`, "frequency_penalty"},
	{"responses", `"tools": [ {"type":"function"}, {"type":"file_search"} ]`, "the file_search tool at tools[1]"},
	{"responses", `"tools":[{"type":"SECRET"}]`, "the unknown tool at tools[0]"},
	{"responses", `"max_output_tokens":0`, "max_output_tokens must be"},
	{"responses", `"temperature":"SECRET"`, "temperature must be a number"},
	{"chat", `"n":1,"logprobs":false,"logit_bias":{ },"seed":null,"frequency_penalty":0,"modalities":["text"],"web_search_options":{},"store":false`, ""},
	{"chat", `"messages":[{"role":"assistant","content":"a"}]`, ""},
	{"chat", `"logprobs":true`, "support logprobs"},
	{"chat", `"logit_bias":{"0":0}`, "logit_bias"},
	{"chat", `"seed":0`, "seed"},
	{"chat", `"presence_penalty":-1`, "presence_penalty"},
	{"chat", `"modalities":["text","audio"]`, "audio in modalities"},
	{"chat", `"tools":[{"type":"custom"}]`, "the custom tool"},
	{"chat", `"max_tokens":1.5`, "max_tokens must be"},
	{"chat", `"temperature":2.1`, "temperature must be between 0 and 2"},
	{"chat", `"top_p":-1`, "top_p must be"},
	{"messages", `"metadata":{"user_id":"u"},"context_management":{"edits":[{"type":"a"}]},"top_k":-1,"mcp_servers":[],"tools":[{"type":"web_search_20250305"}]`, ""},
	{"messages", `"messages":[{"role":"user","content":"a"},{"role":"assistant","content":""}]`, ""},
	{"messages", `"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"SECRET"}]`, "prefill"},
	{"messages", `"top_k":5`, "top_k"},
	{"messages", `"container":"SECRET"`, "container"},
	{"messages", `"mcp_servers":[{"name":"SECRET"}]`, "mcp_servers"},
	{"messages", `"tools":[{"type":"code_execution_20250825"}]`, "code_execution_20250825"},
	{"messages", `"temperature":1.5`, "temperature must be between 0 and 1"},
}

func refusalOf(format, members string) string {
	req, err := parse(format, members)
	if err == nil {
		err = req.Unhonoured
	}
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestAMemberPassesOrIsRefusedByName(t *testing.T) {
	for _, c := range members {
		if got := refusalOf(c.format, c.members); !strings.Contains(got, c.refusal) || (got == "") != (c.refusal == "") || strings.Contains(got, "SECRET") {
			t.Errorf("%s %s: got %q, want %q", c.format, c.members, got, c.refusal)
		}
	}
}

func FuzzMembers(f *testing.F) {
	for _, c := range members {
		f.Add(c.members)
	}
	f.Fuzz(func(t *testing.T, members string) {
		for _, format := range []string{"responses", "chat", "messages"} {
			if got := refusalOf(format, members); strings.Contains(got, "SECRET") && !strings.Contains(members, `SECRET":`) || len(got) > 400 {
				t.Fatalf("%s: unfit to show: %s", format, got)
			}
		}
	})
}

func TestSamplingAndPrivacyAreRead(t *testing.T) {
	const random = `"temperature":0,"top_p":0.5,"store":false,`
	all := turn.Sampling{MaxOutput: 7, Temperature: turn.Fraction{IsSet: true}, TopP: turn.Fraction{Value: 0.5, IsSet: true}}
	for _, c := range []struct {
		format, members string
		want            turn.Sampling
		private         bool
	}{
		{"responses", random + `"max_output_tokens":7`, all, true},
		{"responses", `"temperature":null,"max_output_tokens":null`, turn.Sampling{}, false},
		{"chat", random + `"max_tokens":9,"max_completion_tokens":7`, all, true},
		{"chat", `"max_tokens":1e12`, turn.Sampling{MaxOutput: math.MaxInt32}, false},
		{"messages", random + `"max_tokens":7.0`, all, false},
	} {
		if req, err := parse(c.format, c.members); err != nil || req.Sampling != c.want || req.Private != c.private {
			t.Errorf("%s %s: %+v, %v", c.format, c.members, req, err)
		}
	}
}

func TestShortStringsTakeMemoryInProportionHoweverTheyAreNested(t *testing.T) {
	list := "[" + strings.Repeat(`".",`, 90_000) + `"."]`
	unknown := fmt.Sprintf(`{"type":"table",%q:%s}`, strings.Repeat("name", 16), list)
	for _, c := range []struct{ format, members string }{
		{"responses", `"input":[` + unknown + `]`},
		{"responses", `"input":[{"role":"user","content":[` + unknown + `]}]`},
		{"chat", `"messages":[{"role":"user","content":[` + unknown + `]}]`},
		{"chat", `"messages":[{"role":"assistant","content":` + list + `}]`},
		{"messages", `"messages":[{"role":"user","content":[` + unknown + `]}]`},
		{"messages", `"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":` + list + `}]}]`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		req, err := parse(c.format, c.members)
		if err == nil {
			_, err = req.Tokens()
		}
		runtime.ReadMemStats(&after)
		if used := int(after.TotalAlloc - before.TotalAlloc); used > 6*len(c.members) {
			t.Errorf("%s %.70s: %d bytes allocated for %d (%v)", c.format, c.members, used, len(c.members), err)
		}
	}
}
