package opencode

import (
	"regexp"
	"strings"

	"gateway/engine/client"
	"gateway/engine/turn"
)

// automatic opens the messages that opencode writes in the user's role to keep work going.
var automatic = regexp.MustCompile(`^(?:Continue if you have next steps|Continue working toward the active goal|` +
	`Summarize the task tool output above|The server restarted while you were working|<(?:shell|image) id="|<subagent sessionID=")`)

// cue marks what opencode adds to a conversation by itself.
func cue(it *turn.Item) {
	defer client.Normalise(it)
	if it.Lax = true; it.Kind != turn.User || len(it.Parts) == 0 {
		return
	}
	switch text := strings.TrimSpace(it.Parts[0].Text); {
	case strings.HasPrefix(text, "<system-reminder>") && it.Words() == text: // it is not always closed
		it.Cue, it.Loose = turn.Automatic, true
	case it.Words() == "What did we do so far?", strings.HasPrefix(text, "<conversation-checkpoint>"):
		it.Cue = turn.Summary
	case automatic.MatchString(text), asksSummary.MatchString(text):
		it.Cue = turn.Automatic
	}
}

// cueNotice marks what ends a request in the model's role. It tells of a cap on steps, and
// is gone by the next.
func cueNotice(history turn.History) {
	last := &history[len(history)-1]
	if it, _ := last.Get(); it.Kind == turn.Assistant { // the planner reports any error
		last.Refine(func(it *turn.Item) { it.Kind, it.Loose = turn.Developer, true })
	}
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
