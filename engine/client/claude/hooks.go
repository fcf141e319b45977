package claude

import (
	"fmt"
	"regexp"

	"gateway/engine/turn"
)

var (
	promptHook = regexp.MustCompile(`^You are evaluating a hook in Claude Code`)
	agentHook  = regexp.MustCompile(`^You are (?:evaluating an? \w+ hook|verifying a stop condition) in Claude Code`)
)

// classifyHook reports whether the model is to judge for a hook of the user's. Such a
// request has the chat's id and none of its history. If it were refused, the action that
// the hook guards would go ahead.
func classifyHook(req *turn.Request) bool {
	isAgent := false
	for i := range req.History {
		switch it, _ := req.History[i].Get(); { // the planner reports any error
		case it.Kind != turn.Developer && isAgent: // its question stays the same through its steps
			req.Role, req.Parent, req.Conversation = turn.SubAgent, req.Conversation, fmt.Sprintf("%s/hook%x", req.Conversation, req.History[i].Sum())
			return true
		case it.Kind != turn.Developer || len(it.Parts) == 0:
			return false
		case promptHook.MatchString(it.Parts[0].Text):
			req.Purpose, req.Conversation = turn.Errand, ""
			return true
		case agentHook.MatchString(it.Parts[0].Text):
			isAgent = true
		}
	}
	return false
}
