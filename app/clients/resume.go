package clients

import (
	"slices"
	"strconv"

	"gateway/engine/turn"
)

func resumeCodex(chat turn.Bookmark, args []string) []string {
	return slices.Concat([]string{"resume", chat.Conversation}, CodexOn(chat.Model, chat.Effort), args)
}

// CodexOn names a model with -c, which the user's own -m outranks. The effort may be empty.
func CodexOn(model, effort string) []string {
	args := []string{"-c", "model=" + strconv.Quote(model)}
	if effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+strconv.Quote(effort))
	}
	return args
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
