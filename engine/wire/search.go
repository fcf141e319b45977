package wire

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// IsSearch recognises the type of a hosted web search, in any maker's and any release's spelling.
func IsSearch(toolType string) bool { return strings.HasPrefix(toolType, "web_search") }

// Searching reads the hosted web search among the tools.
func (t *Tools) Searching(list *List, body []byte) (turn.Searching, error) {
	switch first := slices.IndexFunc(t.types, IsSearch); {
	case first < 0:
		return turn.Searching{}, nil
	case slices.ContainsFunc(t.types[first+1:], IsSearch):
		return turn.Searching{On: true, Unenforced: "a second web search tool"}, nil
	default:
		return SearchingOf(bytes.TrimLeft(list.Locate(t.search).In(body), ", \t\r\n"), "the web search tool")
	}
}

// OnlySearch reports whether the tools are no more than that.
func (t *Tools) OnlySearch() bool {
	return len(t.types) > 0 && !slices.ContainsFunc(t.types, func(kind string) bool { return !IsSearch(kind) })
}

// hints are the members that narrow nothing. Any other may be a limit of a later release's.
var hints = []string{"type", "name", "search_context_size", "search_content_types", "cache_control", "defer_loading", "strict", "response_inclusion"}

// SearchingOf reads a search's options.
func SearchingOf(options jsontext.Value, path string) (turn.Searching, error) {
	var in struct {
		Max     *int             `json:"max_uses"`
		Live    *bool            `json:"external_web_access"`
		Filters map[string]Given `json:"filters"`
		Callers Bounded[string]  `json:"allowed_callers"`
		Others  map[string]Given `json:",embed"`
	}
	if len(options) > maxSchemaBytes {
		return turn.Searching{}, Invalid("%s is over %d MiB", path, maxSchemaBytes>>20)
	}
	err := Decode(options, &in, path)
	if in.Max != nil && *in.Max < 1 || len(in.Callers) > 0 && !slices.Contains(in.Callers, "direct") {
		return turn.Searching{}, err
	}
	search := turn.Searching{On: true, Max: *cmp.Or(in.Max, new(0))}
	if in.Live != nil && !*in.Live {
		search.Unenforced = "cached pages (external_web_access)"
	}
	for _, name := range slices.Sorted(maps.Keys(in.Others)) {
		if bool(in.Others[name]) && !slices.Contains(hints, name) {
			search.Unenforced = cmp.Or(plainType.FindString(name), "a limit in "+path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Filters)) {
		if in.Filters[name] {
			search.Unenforced = strings.TrimSuffix("filters."+plainType.FindString(name), ".")
		}
	}
	return search, err
}
