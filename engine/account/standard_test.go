package account

import (
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestTheStandardModelComesFirst(t *testing.T) {
	// Each list opens with xAI's default, and a colon leads to a description.
	for list, want := range map[string]string{
		"grok-4.7 | grok-4.7-build-fast | grok-4.6":                         "grok-4.7",
		"grok-4.6 | grok-4.7":                                               "grok-4.6",
		"grok-4.7-build-fast | grok-4.5 | grok-4.6 | grok-4.7":              "grok-4.7",
		"grok-4.7-quick | grok-5 | grok-4.7-mini | grok-4.7-build":          "grok-4.7-build",
		"grok-4-7-fast-0309 | grok-4-6 | grok-4-7-0309":                     "grok-4-7-0309",
		"grok-5-heavy | grok-5-mini | grok-4.6 | grok-4.7":                  "grok-4.7",
		"grok-5-zoom | grok-4.7 | grok-5":                                   "grok-5",
		"grok-5-zoom | grok-4.7":                                            "grok-5-zoom",
		"grok-5-zoom: Quicker, at no extra cost. | grok-5":                  "grok-5-zoom",
		"grok-5-mini | grok-5":                                              "grok-5-mini",
		"grok-5-fast | grok-4.7 | grok-5: The fast one is twice the price.": "grok-5",
		"grok-5: 2x faster, with twice the context. | grok-4.7":             "grok-5",
		"grok-5: Premium pricing. | grok-4.7 | grok-5-standard":             "grok-5-standard",
		"comet: Costs 1.5x as much. | grok-4.7":                             "grok-4.7",
		"comet: Uses your limits 2× faster. | grok-4.7":                     "grok-4.7",
		"comet: Quicker, but more expensive. | grok-4.7":                    "grok-4.7",
		"grok-4.7-fast | grok-4.6-fast":                                     "grok-4.7-fast",
	} {
		var models []turn.Model
		for entry := range strings.SplitSeq(list, " | ") {
			id, description, _ := strings.Cut(entry, ": ")
			models = append(models, turn.Model{ID: id, Description: description})
		}
		if got := standardFirst(models); got[0].ID != want || len(got) != len(models) {
			t.Errorf("%s: got %+v, want %s first", list, got, want)
		}
	}
}
