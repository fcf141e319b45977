package grok

import (
	"strings"
	"testing"
)

func TestADescriptionIsOneShortPlainLine(t *testing.T) {
	for text, want := range map[string]string{
		"Fast.\r\n\tTwice\x1b[2J the\u202e price.": "Fast. Twice [2J the price.",
		strings.Repeat("é", 5000):                  strings.Repeat("é", maxLine-1) + "…",
	} {
		if got := (modelEntry{Description: text}).model().Description; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
