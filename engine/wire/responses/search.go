package responses

import (
	"crypto/rand"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// searching joins the tool with what tool_choice and max_tool_calls say of it.
func (in *requestBody) searching(body []byte) (turn.Searching, error) {
	search, err := in.Tools.Searching(&in.Input, body)
	choice := &in.ToolChoice
	if choice.Required && in.Tools.OnlySearch() {
		choice.Required, choice.search = false, searchRequired
	}
	if choice.search == searchBarred || in.MaxToolCalls != nil && *in.MaxToolCalls < 1 {
		return turn.Searching{}, err
	}
	if in.MaxToolCalls != nil {
		search.Max = *in.MaxToolCalls
	}
	if search.Required = choice.search == searchRequired; search.Required && !search.On && err == nil {
		err = wire.Invalid("tool_choice asks for a web search that is not in tools")
	}
	return search, err
}

// A searchChoice is what tool_choice says of the web search.
type searchChoice uint8

const (
	searchAllowed searchChoice = iota
	searchBarred
	searchRequired
)

func (in *requestBody) wantsSources() bool {
	return slices.Contains(in.Include, "web_search_call.action.sources")
}

type searchAction struct {
	Type    string   `json:"type"`
	Query   string   `json:"query"`
	Sources []source `json:"sources,omitzero"`
}

type source struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// addSearch goes through all its stages at once, since the CLI names the query only at the
// end. Its id has no underscore, for the same reason as that of reasoning.
func (e *Encoder) addSearch(search *turn.Search) {
	index := len(e.response.Output)
	item := outputItem{Type: "web_search_call", ID: "ws" + rand.Text(), Status: inProgress, Action: &searchAction{Type: "search", Query: search.Query}}
	e.emit(event{Type: "response.output_item.added", OutputIndex: &index, Item: &item})
	stages := []string{"in_progress", "searching", "completed"}
	if item.Status = completed; search.Failed {
		item.Status, stages = failed, stages[:2]
	}
	for _, stage := range stages {
		e.emit(event{Type: "response.web_search_call." + stage, OutputIndex: &index, ItemID: item.ID})
	}
	if e.sources {
		item.Action.Sources = make([]source, len(search.Sources))
		for i, url := range search.Sources {
			item.Action.Sources[i] = source{"url", url}
		}
	}
	e.emit(event{Type: "response.output_item.done", OutputIndex: &index, Item: &item})
	e.response.Output = append(e.response.Output, item)
}
