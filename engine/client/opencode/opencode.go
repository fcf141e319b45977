// Package opencode holds the habits of opencode, which speaks either of OpenAI's APIs.
package opencode

import (
	"encoding/json/v2"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Format is another format, with opencode's habits for its own requests.
type Format struct{ wire.Format }

func isOpencode(header http.Header) bool {
	return header.Get("x-opencode-session-id") != "" || strings.HasPrefix(header.Get("User-Agent"), "opencode/")
}

// Parse reads a request, and from its system prompt what it is for.
func (f Format) Parse(header http.Header, body []byte) (*wire.Request, error) {
	req, err := f.Format.Parse(header, body)
	if err != nil || !isOpencode(header) {
		return req, err
	}
	req.Habits, req.Echo = Client{}, max(req.Echo, turn.InBlocks)
	if req.Parent = header.Get("x-parent-session-id"); req.Parent != "" {
		req.Role = turn.SubAgent
	}
	for i := range req.History {
		req.History[i].Refine(cue)
	}
	cueMedia(req.History)
	switch system := systemPrompt(&req.Request); {
	case strings.HasPrefix(system, "You are a title generator"):
		req.Purpose = turn.Title
	case strings.HasPrefix(system, "You are a context summarization agent"):
		last, _ := req.History[len(req.History)-1].Get() // the planner reports any error
		req.Purpose, req.Choice, req.Question = turn.Compaction, turn.Choice{None: true}, question(system, last.Text())
	}
	return req, nil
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

// Refuse avoids a 429 for a spent allowance, which opencode would retry for a minute.
func (f Format) Refuse(header, response http.Header, failure *turn.Failure) (int, []byte) {
	status, body := f.Format.Refuse(header, response, failure)
	if isOpencode(header) && failure.Code == turn.AllowanceSpent {
		status = http.StatusBadRequest
	}
	return status, body
}

// cue marks what opencode adds to a conversation by itself.
func cue(it *turn.Item) {
	if it.Lax = true; it.Kind != turn.User || len(it.Parts) == 0 {
		return
	}
	switch text := strings.TrimSpace(it.Parts[0].Text); {
	case strings.HasPrefix(text, "<system-reminder>") && len(it.Parts) == 1: // it is gone by the next turn
		it.Cue, it.Loose = turn.Automatic, true
	case text == "What did we do so far?":
		it.Cue = turn.Summary
	case strings.HasPrefix(text, "Continue if you have next steps"):
		it.Cue = turn.Automatic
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

// A Client is opencode.
type Client struct{ turn.Plain }

// Name is for a row.
func (Client) Name() string { return "opencode" }

var workingDirectory = regexp.MustCompile(`<env>\s*Working directory: (.+)`)

// Folder reads the system prompt.
func (Client) Folder(req *turn.Request) string {
	if match := workingDirectory.FindStringSubmatch(systemPrompt(req)); match != nil {
		return path.Clean(match[1])
	}
	return ""
}

// failure matches the start of what opencode says of a tool that failed, and of
// what most commands print when they do. It passes on no exit code.
var failure = regexp.MustCompile(`(?im)^(?:error\b|fatal\b|failed\b|FAIL\b|traceback |could not find |the \w+ tool was called with invalid)|: (?:command not found|no such file|error\b)`)

// Run reads a call to bash as a command.
func (Client) Run(call, result turn.Item) turn.Run {
	run := turn.Run{Output: result.Text()}
	if failure.MatchString(run.Output[:min(len(run.Output), 1000)]) && call.Tool.Name != "read" && call.Tool.Name != "grep" {
		run.Outcome = turn.Failed
	}
	var arguments struct {
		Command string `json:"command"`
		Workdir string `json:"workdir"`
	}
	if call.Tool.Name == "bash" && json.Unmarshal([]byte(call.Arguments), &arguments) == nil {
		run.Command, run.Workdir = strings.TrimSpace(arguments.Command), arguments.Workdir
	}
	run.Harmless = run.Outcome == turn.Failed || slices.Contains([]string{"read", "glob", "grep"}, call.Tool.Name)
	return run
}
