package clients

import (
	"slices"
	"strconv"

	"gateway/engine/turn"
)

// resumeCodex names the model with -c, which the user's own -m outranks.
func resumeCodex(chat turn.Bookmark, args []string) []string {
	ours := []string{"resume", chat.Conversation, "-c", "model=" + strconv.Quote(chat.Model)}
	if chat.Effort != "" {
		ours = append(ours, "-c", "model_reasoning_effort="+strconv.Quote(chat.Effort))
	}
	return append(ours, args...)
}

// resumeClaude names the model, since a launch would start on the first account's.
func resumeClaude(chat turn.Bookmark, args []string) []string {
	ours := []string{"--resume", chat.Conversation}
	if !hasOption(args, "--model") {
		ours = append(ours, "--model="+chat.Model)
	}
	return append(ours, args...)
}

// resumeOpencode puts its option last, since the user's arguments may start with a command
// such as run. opencode remembers a chat's model.
func resumeOpencode(chat turn.Bookmark, args []string) []string {
	return slices.Insert(slices.Clone(args), len(options(args)), "--session", chat.Conversation)
}
