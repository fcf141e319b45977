package wire

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// IsSearch recognises the type of a hosted web search, in any maker's and any release's spelling.
func IsSearch(toolType string) bool { return strings.HasPrefix(toolType, "web_search") }

// Searching reads the first hosted web search among the tools.
func (t *Tools) Searching(list *List, body []byte) (turn.Searching, error) {
	if tool := list.Locate(t.search).In(body); t.search != (Span{}) {
		return SearchingOf(bytes.TrimLeft(tool, ", \t\r\n"), "the web search tool")
	}
	return turn.Searching{}, nil
}

// OnlySearch reports whether the tools are no more than that.
func (t *Tools) OnlySearch() bool {
	return len(t.types) > 0 && !slices.ContainsFunc(t.types, func(kind string) bool { return !IsSearch(kind) })
}

// limiting matches the members that narrow a search, those of later releases too.
var limiting = regexp.MustCompile(`domain|filter|site|block|exclu|location|^(?:from|to)_date$`)

// SearchingOf reads a search's options.
func SearchingOf(options jsontext.Value, path string) (turn.Searching, error) {
	var in struct {
		Max     int              `json:"max_uses"`
		Live    *bool            `json:"external_web_access"`
		Filters map[string]Given `json:"filters"`
		Others  map[string]Given `json:",embed"`
	}
	if len(options) > maxSchemaBytes {
		return turn.Searching{}, Invalid("%s is over %d MiB", path, maxSchemaBytes>>20)
	}
	err := Decode(options, &in, path)
	search := turn.Searching{On: true, Max: max(in.Max, 0)}
	if in.Live != nil && !*in.Live {
		search.Unenforced = "cached pages (external_web_access)"
	}
	for _, name := range slices.Sorted(maps.Keys(in.Others)) {
		if in.Others[name] && Given(limiting.MatchString(name)) {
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
