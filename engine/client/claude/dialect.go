// Package claude is the dialect of Anthropic's Claude Code.
package claude

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/client"
	"gateway/engine/turn"
	"gateway/engine/wire"
)

// Dialect is Claude Code's.
var Dialect = client.Dialect{
	Name: "Claude Code", Folder: folder, Title: title, Run: readRun,
	Matches:      func(route string, h http.Header) bool { return route == "/v1/messages" && h.Get(sessionHeader) != "" },
	Conversation: func(h http.Header) string { return path.Join(h.Get(sessionHeader), h.Get(agentHeader)) },
	Interpret:    interpret, AdaptFailure: adaptFailure,
}

const sessionHeader, agentHeader = "x-claude-code-session-id", "x-claude-code-agent-id"

func interpret(header http.Header, req *wire.Request) error {
	if header.Get(agentHeader) != "" {
		req.Role, req.Parent = turn.SubAgent, path.Join(header.Get(sessionHeader), header.Get("x-claude-code-parent-agent-id"))
	}
	// This block changes in mid-conversation, and is for Anthropic's billing alone.
	if first, _ := req.History[0].Get(); len(req.History) > 1 && strings.HasPrefix(first.Text(), "x-anthropic-billing-header:") {
		req.History = req.History[1:]
	}
	req.Sampling = turn.Sampling{} // it is meant for Anthropic's models, and differs in a compaction
	req.History.Refine(cue)
	cueSkills(req.History)
	req.Tools.Refine(markRare)
	class := cmp.Or(header.Get("x-claude-code-request-class"), header.Get("x-claude-1p-request-class"))
	switch hook, instructions := findHook(req.History); {
	case req.OneToken: // how /model checks a name
		req.Purpose = turn.Probe
	case isWebSearch(&req.Request, class):
		req.Purpose, req.Conversation, req.Search.Required = turn.Errand, "", true
	case hook != noHook:
		hook.classify(&req.Request, instructions)
	default:
		classify(&req.Request, class)
	}
	return nil
}

// lastWords are the texts in the user's role that follow the model's last, newest first.
func lastWords(req *turn.Request) (texts []string) {
	for i := len(req.History) - 1; i >= 0; i-- {
		it, _ := req.History[i].Get() // the planner reports any error
		if !it.Kind.IsMessage() {
			break
		}
		if it.Kind == turn.User {
			texts = append(texts, strings.TrimSpace(it.Text()))
		}
	}
	return append(texts, "")
}

// classify goes by a request's class, and by its words where it names none. Of the
// side requests, only those that the user is known to have asked for are served.
func classify(req *turn.Request, class string) {
	texts := lastWords(req)
	words, toolless := texts[0], class == "" && hasNoTools(req)
	starts := func(opening string) bool { return class == "" && strings.HasPrefix(words, opening) }
	switch side := class == "auxiliary" || toolless; {
	case class == "compaction" || starts("CRITICAL: Respond with TEXT ONLY"):
		req.Purpose, req.Choice = turn.Compaction, turn.Choice{None: true}
	case side && strings.Contains(req.Schema, `"title"`):
		req.Purpose = turn.Title
	case side && slices.ContainsFunc(texts, pageToRead.MatchString):
		req.Purpose, req.Conversation = turn.Errand, ""
	case class != "main" && class != "subagent" && slices.ContainsFunc(texts, sideQuestion.MatchString): // what follows /btw
		req.AskAside()
	case class == "auxiliary", side && req.Role == turn.SubAgent, starts("The user stepped away"), starts("[SUGGESTION MODE"):
		req.Purpose = turn.Unasked
	}
}

// isWebSearch recognises the request with which that tool has a hosted one do its work.
func isWebSearch(req *turn.Request, class string) bool {
	return req.Search.On && class != "main" && req.History.AfterModel() == 0 && hasNoTools(req)
}

func hasNoTools(req *turn.Request) bool {
	tools, _ := req.Tools.Get() // the planner reports any error
	return len(tools) == 0
}

// pageToRead opens what WebFetch asks.
var pageToRead = regexp.MustCompile(`(?i)^\W*(?:web ?page|fetched)[ _]content`)

var sideQuestion = regexp.MustCompile(`^(?:<system-reminder>\s*)+This is a side question`)

// adaptFailure avoids a 400, which Claude Code sends five times over, with less of the
// request each time. A full context stays one, which is what makes it compact, and so
// does a thread, which makes its SDK do without.
func adaptFailure(f *turn.Failure, _, _ http.Header) {
	f.Hint("/model", "/compact")
	if f.Status == http.StatusBadRequest && f.Code != turn.ContextFull && !f.Is(turn.ErrThread) {
		f.Status = http.StatusConflict
	}
}
