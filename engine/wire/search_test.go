package wire_test

import (
	"strings"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

func TestWhatARequestAsksOfSearch(t *testing.T) {
	const (
		openAI    = `"tools":[{"type":"function","name":"f"}, {"type":"web_search"`
		anthropic = `"tools":[{"type":"web_search_20250305","name":"web_search"`
	)
	for _, c := range []struct {
		format, members string
		want            turn.Searching
	}{
		{"responses", `"tools":[{"type":"function","name":"web_search"}]`, turn.Searching{}},
		{"responses", openAI + `,"external_web_access":true,"filters":{"allowed_domains":[]},"search_context_size":"low"}]`, turn.Searching{On: true}},
		{"responses", openAI + `,"external_web_access":false}]`, turn.Searching{On: true, Unenforced: "cached pages (external_web_access)"}},
		{"responses", openAI + `,"filters":{"SECRET":[1]}}]`, turn.Searching{On: true, Unenforced: "filters"}},
		{"responses", openAI + `}],"tool_choice":{"type":"web_search"},"max_tool_calls":2`, turn.Searching{On: true, Required: true, Max: 2}},
		{"responses", openAI + `}],"tool_choice":"none"`, turn.Searching{}},
		{"responses", openAI + `}],"tool_choice":{"type":"function","name":"f"}`, turn.Searching{}},
		{"responses", `"tools":[{"type":"web_search"}],"tool_choice":"required"`, turn.Searching{On: true, Required: true}},
		{"messages", anthropic + `,"max_uses":8,"allowed_domains":[]}],"tool_choice":{"type":"tool","name":"web_search"}`, turn.Searching{On: true, Required: true, Max: 8}},
		{"messages", anthropic + `,"blocked_domains":["a"]}]`, turn.Searching{On: true, Unenforced: "blocked_domains"}},
		{"responses", openAI + `,"indexed_web_access":true}]`, turn.Searching{On: true, Unenforced: "indexed_web_access"}},
		{"messages", anthropic + `,"max_uses":0}]`, turn.Searching{}},
		{"chat", `"web_search_options":{},"tool_choice":"none"`, turn.Searching{}},
		{"chat", `"web_search_options":{"user_location":{"type":"approximate"}}`, turn.Searching{On: true, Unenforced: "user_location"}},
	} {
		if req, err := parse(c.format, c.members); err != nil || req.Search != c.want || req.Search.Required && req.Choice.Required {
			t.Errorf("%s: got %+v, %v", c.members, req.Search, err)
		}
	}
}

func TestEachAPIShowsASearchInItsOwnWay(t *testing.T) {
	const source = `"url":"https://example.com/a"`
	for format, want := range map[string][]string{
		"responses": {`"type":"web_search_call"`, `"query":"QUERY"`, source},
		"messages":  {`"type":"server_tool_use"`, `"query":"QUERY"`, source, `"title":"example.com"`, `"web_search_requests":1`, `"stop_reason":"end_turn"`},
		"chat":      {`"finish_reason":"stop"`},
	} {
		req, err := parse(format, `"include":["web_search_call.action.sources"]`)
		if err != nil {
			t.Fatal(err)
		}
		encoder := responses.Format{}.Encoder(req)
		if format != "responses" {
			encoder = formats[format]().Encoder(req)
		}
		encoder.Add(turn.Event{Item: new(turn.Search{Query: "QUERY", Sources: []string{"https://example.com/a"}}.Item())})
		encoder.Add(turn.Event{End: &turn.End{Stop: turn.StopEndTurn}})
		got := string(encoder.Take())
		for _, text := range want {
			if !strings.Contains(got, text) {
				t.Errorf("%s lacks %s: %s", format, text, got)
			}
		}
	}
}
