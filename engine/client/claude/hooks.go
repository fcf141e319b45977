package claude

import (
	"fmt"
	"regexp"
	"strings"

	"gateway/engine/turn"
)

// A hook is a way in which the model judges for a hook of the user's, or for /goal. If
// such a request were refused, whatever the hook guards would go ahead.
type hook uint8

const (
	noHook     hook = iota
	promptHook      // one question, with none of the chat's history
	agentHook       // the same, with tools
	stopHook        // the chat's history, and whether a condition is met
)

// hookPrompts open the system prompt of each. The first to match counts.
var hookPrompts = []struct {
	hook
	*regexp.Regexp
}{
	{promptHook, regexp.MustCompile(`^You are evaluating a hook in Claude Code`)},
	{stopHook, regexp.MustCompile(`^You are evaluating a stop-condition hook`)},
	{agentHook, regexp.MustCompile(`^You are (?:evaluating an? \w+ hook|verifying a stop condition) in Claude Code`)},
}

// findHook reads the system prompt, and returns the block that shows a hook.
func findHook(history turn.History) (_ hook, instructions string) {
	for i := range history {
		it, _ := history[i].Get() // the planner reports any error
		if it.Kind != turn.Developer {
			break
		}
		for _, prompt := range hookPrompts {
			if prompt.MatchString(it.Text()) {
				return prompt.hook, it.Text()
			}
		}
	}
	return noHook, ""
}

// classify keeps a hook's request, which has the chat's id, out of the chat's session.
func (h hook) classify(req *turn.Request, instructions string) {
	switch h {
	case stopHook:
		req.AskAside()
		req.Choice = turn.Choice{None: true}
		// A fork on the chat's own model needs only the question. It keeps the chat's
		// system prompt, and it does not matter that Claude Code shortens a long history.
		if question := lastWords(req)[0]; strings.Contains(question, fmt.Sprintf(`"model":%q`, req.Model)) {
			req.Question = instructions + "\n\n" + question
		}
	case agentHook:
		req.Role, req.Parent = turn.SubAgent, req.Conversation
		req.Conversation = fmt.Sprintf("%s/hook%x", req.Conversation, firstMessage(req.History))
	default:
		req.Purpose, req.Conversation = turn.Errand, ""
	}
}

// firstMessage is the sum of an agent's task, which stays the same through its steps.
func firstMessage(history turn.History) uint64 {
	for i := range history {
		if it, _ := history[i].Get(); it.Kind != turn.Developer {
			return history[i].Sum()
		}
	}
	return 0
}
