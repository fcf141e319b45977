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

// cue marks what Codex added to a conversation by itself.
func cue(it *turn.Item) {
	switch {
	case it.Kind == turn.Context && it.Source == "agent.goal_objective": // what follows /goal
		it.Cue = turn.Asked
	case it.Kind == turn.Developer:
		for i, p := range it.Parts {
			it.Parts[i].Redundant = repeatsBasePrompt(p.Text)
		}
	case it.Kind != turn.User || len(it.Parts) == 0:
	case strings.HasPrefix(it.Parts[0].Text, "<turn_aborted>"):
		it.Cue = turn.Abort
	case strings.HasPrefix(it.Parts[0].Text, "Another language model started to solve this problem"):
		it.Cue = turn.Summary
	case strings.HasPrefix(it.Parts[0].Text, "<user_action>"): // what follows /review
		it.Cue = turn.Findings
	case !slices.ContainsFunc(it.Parts, isTyped):
		it.Cue = turn.Automatic
	}
}

// repeatsBasePrompt recognises what Codex adds after a change of model: our base prompt
// again, or OpenAI's in a chat that went there and came back.
func repeatsBasePrompt(text string) bool {
	if !strings.HasPrefix(text, "<model_switch>") && !strings.HasPrefix(text, "<model_instructions>") {
		return false
	}
	_, instructions, _ := strings.Cut(text, "\n\n")
	return vendorPrompt.MatchString(instructions) || strings.Contains(text, strings.TrimSpace(basePrompt))
}

func isTyped(p turn.Part) bool {
	return !slices.ContainsFunc(automatic, func(opening string) bool { return strings.HasPrefix(p.Text, opening) })
}
