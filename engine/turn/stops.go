package turn

import (
	"slices"
	"strings"
)

// CutAtStop ends a text at the first of some stop sequences, and returns that too, or "".
func CutAtStop(text string, stops []string) (kept, met string) {
	end := len(text)
	for _, stop := range stops {
		if i := strings.Index(text, stop); stop != "" && i >= 0 && i < end {
			end, met = i, stop
		}
	}
	return text[:end], met
}

// UpToStop is what the caller gets of a reply's items, and whether that is less than all.
func UpToStop(reply []Item, stops []string) ([]Item, bool) {
	for i, it := range reply {
		if text, met := CutAtStop(it.Text(), stops); it.Kind == Assistant && met != "" {
			return append(slices.Clip(reply[:i]), Message(Assistant, text)), true
		}
	}
	return reply, false
}
