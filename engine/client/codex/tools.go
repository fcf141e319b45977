package codex

import (
	"slices"
	"strings"

	"gateway/engine/turn"
)

// Sub-agents, goals, plan mode's questions and the terminal's own tools are half
// of all that Codex describes, and most tasks use none of them.
var (
	rareNamespaces = []string{"multi_agent", "collaboration", "goals", "message_user", "mcp__codex_"}
	rareTools      = []string{
		"spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent", "list_agent_models",
		"create_goal", "get_goal", "update_goal", "request_user_input",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
	}
)

func markRare(tools *[]turn.Tool) {
	for i, t := range *tools {
		inRareNamespace := slices.ContainsFunc(rareNamespaces, func(start string) bool { return strings.HasPrefix(t.Namespace, start) })
		(*tools)[i].Rare = inRareNamespace || t.Namespace == "" && slices.Contains(rareTools, t.Name)
	}
}
