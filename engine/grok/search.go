package grok

import (
	"cmp"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// WebSearchTool is the one tool of xAI's own that a Spec can let through.
const WebSearchTool = "web_search"

// SearchBegan is xAI starting on a web search.
type SearchBegan struct{}

// SearchEnded is the end of that.
type SearchEnded struct{ turn.Search }

func (SearchBegan) event() {}
func (SearchEnded) event() {}

// isWebSearch goes by the CLI's own mark, since the model writes the input of any other call.
func (c toolCall) isWebSearch() bool {
	var input use
	return c.Meta.Backend && acp.Decode(c.Input, &input) == nil && input.Variant == "WebSearch"
}

// searchAction also has the members of opening a page, and of finding words in one.
type searchAction struct {
	Query   string   `json:"query"`
	URL     string   `json:"url"`
	Sources []source `json:"sources"`
}

type source struct {
	URL string `json:"url"`
}

func (a searchAction) ended(failed bool) SearchEnded {
	search := turn.Search{Query: cmp.Or(a.Query, a.URL), Failed: failed}
	for _, s := range append(a.Sources, source{a.URL}) {
		if s.URL != "" {
			search.Sources = append(search.Sources, s.URL)
		}
	}
	return SearchEnded{search}
}

// searchUpdated follows a web search that the session may make.
func (a *Agent) searchUpdated(call toolCall) error {
	if a.watch[call.ID] != searching {
		a.watch.set(call.ID, searching)
		if err := a.emit(SearchBegan{}); err != nil {
			return err
		}
	}
	if call.Status != "completed" && call.Status != "failed" {
		return nil
	}
	a.watch.set(call.ID, harmless)
	var output struct {
		Action searchAction `json:"action"`
	}
	_ = acp.Decode(call.Output, &output) // in another shape, it is a search with nothing to show
	return a.emit(output.Action.ended(call.Status == "failed"))
}

const searchResultBlock = "web_search_tool_result"

func (b printedBlock) isWebSearch() bool {
	return b.Type == "server_tool_use" && b.Name == WebSearchTool || b.Type == searchResultBlock
}

// search follows one in the output of `grok -p`, which has a block for the query and one for the result.
func (p *Printout) search(b printedBlock) error {
	if b.Type != searchResultBlock {
		p.query = searchAction{}
		_ = acp.Decode(b.Input, &p.query) // as above
		return p.Emit(SearchBegan{})
	}
	failed := b.Content.Kind() == '{'
	_ = acp.Decode(b.Content, &p.query.Sources)
	return p.Emit(p.query.ended(failed))
}
