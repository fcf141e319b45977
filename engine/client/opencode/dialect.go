// Package opencode is the dialect of opencode 1 and 2, which speak either of OpenAI's APIs.
package opencode

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"gateway/engine/client"
	"gateway/engine/turn"
	"gateway/engine/wire"
)

// Dialect is opencode's.
var Dialect = client.Dialect{
	Name: "opencode", Folder: folder, Title: title, Run: readRun,
	Matches: func(route string, h http.Header) bool {
		return !strings.HasPrefix(route, "/v1/messages") && (h.Get(sessionHeader) != "" || strings.HasPrefix(h.Get("User-Agent"), "opencode/"))
	},
	Conversation: func(h http.Header) string { return h.Get(sessionHeader) },
	Interpret:    interpret, AdaptFailure: adaptFailure,
}

// sessionHeader is opencode 2's. In its other headers a sub-agent has its parent's id.
const sessionHeader = "x-opencode-session-id"

func interpret(header http.Header, req *wire.Request) error {
	req.Parent = cmp.Or(header.Get("x-opencode-parent-session-id"), header.Get("x-parent-session-id"))
	if req.Parent != "" {
		req.Role = turn.SubAgent
	}
	req.History.Refine(cue)
	req.Traits, req.Echo = turn.Traits{CompactsUnasked: true, WholeMessages: req.Traits.WholeMessages}, max(req.Echo, turn.InBlocks)
	req.Sampling.MaxOutput = 0 // a default of its own, which a model's reasoning can use up
	cueNotice(req.History)
	cueMedia(req.History)
	classify(&req.Request)
	return nil
}

// These open the last message of a request that opencode 2 makes by itself.
var (
	asksTitle   = regexp.MustCompile(`(?s)^Here is the (?:first message of the conversation|conversation so far):\s*<\w+>(?:\s*Original request:)?(.*)</\w+>\s*Reply with only the title\.$`)
	asksSummary = regexp.MustCompile(`^(?:You MUST summarize the conversation above|Update the existing checkpoint in the conversation above|` +
		`The previous response did not fill in the required summary template)`)
	asksAside = regexp.MustCompile(`^(?:The user is asking a quick side question|Stop acting as the assistant\. You are now the reviewer)`)
)

// classify goes by the messages where it can, since the user may replace a system prompt.
func classify(req *turn.Request) {
	last, _ := req.History[len(req.History)-1].Get() // the planner reports any error
	words, system := "", systemPrompt(req)
	if last.Kind == turn.User {
		words = strings.TrimSpace(last.Text())
	}
	switch {
	case isTitle(req, words):
		req.Purpose = turn.Title
	case asksSummary.MatchString(words):
		req.Purpose, req.Choice = turn.Compaction, turn.Choice{None: true}
	case asksAside.MatchString(words): // /btw, and the judge of /goal
		req.AskAside()
	case strings.HasPrefix(system, "You are a context summarization agent"), isFlattened(req, words):
		req.Purpose, req.Choice, req.Question = turn.Compaction, turn.Choice{None: true}, question(system, last.Text())
	}
}

func isTitle(req *turn.Request, words string) bool {
	first := firstMessage(req)
	asks := strings.HasPrefix(first, "Generate a title for this conversation:") || asksTitle.MatchString(words)
	return asks && hasNoTools(req) || strings.HasPrefix(systemPrompt(req), "You are a title generator")
}

// isFlattened recognises opencode 1's request for a summary, whatever its system prompt.
func isFlattened(req *turn.Request, words string) bool {
	return strings.HasPrefix(words, "Here is the conversation so far:") && strings.Contains(words, "</conversation>") && hasNoTools(req)
}

func hasNoTools(req *turn.Request) bool {
	tools, _ := req.Tools.Get() // the planner reports any error
	return len(tools) == 0
}

// firstMessage is the text that follows the system prompt.
func firstMessage(req *turn.Request) string {
	for i := range req.History {
		if it, _ := req.History[i].Get(); it.Kind != turn.Developer {
			return it.Text()
		}
	}
	return ""
}

func systemPrompt(req *turn.Request) string {
	if first, _ := req.History[0].Get(); req.Instructions == "" && first.Kind == turn.Developer {
		return first.Text()
	}
	return req.Instructions
}

// recentBytes is enough for the results of a step, which opencode cuts short.
const recentBytes = 12 << 10

// question takes the history out of a request for a summary, where it is flattened
// into one message. Its end stays, since the model has not seen the last results.
func question(system, flattened string) string {
	_, rest, opened := strings.Cut(flattened, "<conversation>")
	history, after, closed := strings.CutLast(rest, "</conversation>")
	if !opened || !closed {
		return ""
	}
	recent := strings.ToValidUTF8(history[max(len(history)-recentBytes, 0):], "")
	if step := strings.Index(recent, "\n[Assistant"); step > 0 && len(history) > recentBytes {
		recent = recent[step:]
	}
	return system + "\nThe conversation is all that came before this message. It ends as follows.\n<conversation>" + recent + "</conversation>" + after
}

// adaptFailure avoids a 429 for a spent allowance, which opencode would retry for a minute.
func adaptFailure(f *turn.Failure, _, _ http.Header) {
	f.Hint("/models", "/compact")
	if f.Code == turn.AllowanceSpent {
		f.Status = http.StatusBadRequest
	}
}
