package messages

import (
	"bytes"
	"crypto/rand"
	"encoding/json/jsontext"
	"net/url"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

const searchName = "web_search"

// searching takes what tool_choice says of the web search out of the choice.
func (in *requestBody) searching(choice *turn.Choice, body []byte) (turn.Searching, error) {
	search, err := in.Tools.Searching(&in.Messages, body)
	switch {
	case !search.On:
	case choice.Required && (in.Tools.OnlySearch() || in.Choice.Name == searchName):
		*choice, search.Required = turn.Choice{None: true}, true
	case choice.None || len(choice.Only) > 0:
		search = turn.Searching{}
	}
	return search, err
}

type searchResult struct {
	Type    string    `json:"type"`
	URL     string    `json:"url"`
	Title   string    `json:"title"`
	Content string    `json:"encrypted_content"`
	Age     wire.Null `json:"page_age"`
}

type serverTools struct {
	Searches int `json:"web_search_requests"`
	Fetches  int `json:"web_fetch_requests"`
}

// addSearch gives the call and its result together.
func (e *encoder) addSearch(search *turn.Search) {
	e.searches++
	input := jsonOf(struct {
		Query string `json:"query"`
	}{search.Query})
	call := block{Type: "server_tool_use", ID: "srvtoolu_" + rand.Text(), Name: searchName, Input: jsontext.Value("{}"), Caller: direct}
	result := block{Type: "web_search_tool_result", CallID: call.ID, Content: resultsOf(search), Caller: direct}
	first := len(e.message.Content)
	e.emit(event{Type: "content_block_start", Index: &first, Block: &call})
	e.emit(event{Type: "content_block_delta", Index: &first, Delta: new(deltaFor(turn.Call, string(input)))})
	e.emit(event{Type: "content_block_stop", Index: &first})
	e.emit(event{Type: "content_block_start", Index: new(first + 1), Block: &result})
	e.emit(event{Type: "content_block_stop", Index: new(first + 1)})
	call.Input = input
	e.message.Content = append(e.message.Content, call, result)
}

// resultsOf has each page's host for a title, since xAI gives none.
func resultsOf(search *turn.Search) jsontext.Value {
	if search.Failed {
		return jsontext.Value(`{"type":"web_search_tool_result_error","error_code":"unavailable"}`)
	}
	results := make([]searchResult, len(search.Sources))
	for i, source := range search.Sources {
		results[i] = searchResult{Type: "web_search_result", URL: source, Title: source}
		if address, err := url.Parse(source); err == nil && address.Host != "" {
			results[i].Title = address.Host
		}
	}
	return jsonOf(results)
}

func jsonOf(value any) jsontext.Value {
	var out bytes.Buffer
	wire.Marshal(&out, value)
	return out.Bytes()
}
