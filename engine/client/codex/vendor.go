package codex

import (
	"regexp"
	"slices"

	"gateway/engine/turn"
)

// vendorPrompt matches the opening of a base prompt for one of OpenAI's models.
var vendorPrompt = regexp.MustCompile(`^You are (?:Codex\b[^.\n]*(?:GPT|OpenAI)|GPT-)`)

// vendorReach is how far into a history its copies of the base prompt lie.
const vendorReach = 4

// replaceVendorPrompt deals with a chat that began on OpenAI. It keeps OpenAI's
// base prompt for good, and twice over. That names another model and tools that
// Grok does not have, so ours takes its place.
func replaceVendorPrompt(req *turn.Request) {
	if vendorPrompt.MatchString(req.Instructions) {
		req.Instructions = basePrompt
	}
	history, vendors := req.History, ""
	if len(history) == 0 {
		return
	}
	unrefined := slices.Clone(history[:min(2, len(history))])
	history[0].Refine(func(it *turn.Item) {
		cue(it)
		// Only OpenAI's own models are given their tools in the history.
		if it.Kind == turn.Developer && (vendorPrompt.MatchString(it.Text()) || listsTools(unrefined[1:]) && req.Tools.Sum() != 0) {
			vendors, it.Parts = it.Text(), []turn.Part{{Text: basePrompt}}
		}
	})
	for i := 1; i < min(vendorReach, len(history)); i++ {
		history[i].Refine(func(it *turn.Item) {
			cue(it)
			if it.Kind != turn.Developer {
				return
			}
			if _, err := history[0].Get(); err == nil && vendors != "" && it.Text() == vendors {
				*it = turn.Item{Kind: turn.Blank}
			}
		})
	}
}

func listsTools(history turn.History) bool {
	if len(history) == 0 {
		return false
	}
	it, _ := history[0].Get()
	return it.Kind == turn.Blank && it.Source == "additional_tools"
}
