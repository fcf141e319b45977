package selfcheck

import (
	"errors"
	"slices"
	"strings"

	"gateway/engine/grok"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

const (
	toSearch = marker + " searching"
	query    = marker + " query"
	page     = "https://example.com/"
)

// search checks that a CLI which is let search offers that and no more, and reports what xAI did.
// The audit sees to it that no other session offers anything of xAI's.
func (t *trial) search() error {
	w, err := t.cli.Scratch(t.ctx)
	if err != nil {
		return err
	}
	defer w.Release()
	s, err := t.open(w, grok.Spec{Search: true})
	if err != nil {
		return onlySearch(err)
	}
	defer s.Close()
	t.expect(scripted.Search(query, page), scripted.Text(marker))
	out, err := s.prompt(toSearch, marker)
	if err != nil {
		return onlySearch(err)
	}
	requests := t.backend.Requests()
	if !slices.Equal(foreignTools(requests[len(requests)-1]), []string{grok.WebSearchTool}) || !slices.Equal(out.searched, []string{query, page}) {
		return errWrong
	}
	return nil
}

// onlySearch keeps a CLI in use that goes wrong only when it may search. It is then not let.
func onlySearch(err error) error {
	if errors.Is(err, turn.ErrCLIUnsafe) || errors.Is(err, turn.ErrCLIForeignTool) {
		return errWrong
	}
	return err
}

func isSearching(r *scripted.Request) bool { return strings.Contains(r.Text(), toSearch) }

// foreignTools are those on offer that are not the gateway's. One that xAI itself would run has only a type.
func foreignTools(r *scripted.Request) (foreign []string) {
	for _, tool := range r.Tools {
		if tool.Name == "" {
			foreign = append(foreign, tool.Type)
		} else if !grok.OnlyOurs([]string{tool.Name}) {
			foreign = append(foreign, "function "+tool.Name)
		}
	}
	return foreign
}
