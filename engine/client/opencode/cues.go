package opencode

import (
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// automatic opens the messages that opencode writes in the user's role to keep work going.
var automatic = regexp.MustCompile(`^(?:Continue if you have next steps|Continue working toward the active goal|` +
	`Summarize the task tool output above|The server restarted while you were working|<(?:shell|image) id="|<subagent sessionID=")`)

// cue marks what opencode adds to a conversation by itself.
func cue(it *turn.Item) {
	if it.Lax = true; it.Kind != turn.User || len(it.Parts) == 0 {
		return
	}
	switch text := strings.TrimSpace(it.Parts[0].Text); {
	case isReminder(it.Parts[0]) && len(it.Parts) == 1: // opencode 1 takes it away by the next turn
		it.Cue, it.Loose = turn.Automatic, true
	case text == "What did we do so far?", strings.HasPrefix(text, "<conversation-checkpoint>"):
		it.Cue = turn.Summary
	case automatic.MatchString(text), asksSummary.MatchString(text):
		it.Cue = turn.Automatic
	}
}

func isReminder(part turn.Part) bool {
	return strings.HasPrefix(strings.TrimSpace(part.Text), "<system-reminder>")
}

// splitReminders makes an item of each reminder that was added to a message of the user's,
// so that the message is still the same once the reminder is gone.
func splitReminders(history turn.History) turn.History {
	split := make(turn.History, 0, len(history)+1)
	for i := range history {
		it, _ := history[i].Get() // the planner reports any error
		own := len(it.Parts)
		for it.Kind == turn.User && own > 1 && isReminder(it.Parts[own-1]) {
			own--
		}
		if own == len(it.Parts) {
			split = append(split, history[i])
			continue
		}
		for _, parts := range slices.AppendSeq([][]turn.Part{it.Parts[:own]}, slices.Chunk(it.Parts[own:], 1)) {
			piece := turn.Item{Kind: turn.User, Parts: parts}
			cue(&piece)
			split = append(split, turn.Known(piece))
		}
	}
	return split
}

var toolMedia = regexp.MustCompile(`^Attached \S+ from tool result`)

// cueMedia marks the pictures that the last step's tools returned, which come in the
// user's role.
func cueMedia(history turn.History) {
	attached := false
	for i := history.AfterModel(); i < len(history); i++ {
		it, _ := history[i].Get() // the planner reports any error
		if attached = it.Typed() && (toolMedia.MatchString(it.Text()) || attached && it.Text() == ""); attached {
			history[i].Refine(func(it *turn.Item) { it.Cue = turn.Automatic })
		}
	}
}
