// Package codex holds the habits of OpenAI's Codex: what its requests mean
// beyond what the Responses API says, and what it needs in a reply.
package codex

import (
	"slices"
	"strings"

	"gateway/engine/turn"
)

// automatic are the openings of the messages that Codex writes in the user's role.
var automatic = []string{
	"<environment_context>", "<subagent_notification>", "<codex_internal_context", "<hook_prompt", "<skill>",
	"<user_instructions>", "# AGENTS.md instructions",
}

// Cue marks what Codex added to a conversation by itself.
func Cue(it *turn.Item) {
	switch {
	case it.Kind == turn.Context && it.Source == "agent.goal_objective": // what follows /goal
		it.Cue = turn.Asked
	case it.Kind != turn.User || len(it.Parts) == 0:
	case strings.HasPrefix(it.Parts[0].Text, "<turn_aborted>"):
		it.Cue = turn.Abort
	case !slices.ContainsFunc(it.Parts, isTyped):
		it.Cue = turn.Automatic
	}
}

func isTyped(p turn.Part) bool {
	return !slices.ContainsFunc(automatic, func(opening string) bool { return strings.HasPrefix(p.Text, opening) })
}
