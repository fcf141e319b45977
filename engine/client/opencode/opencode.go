package opencode

import (
	"encoding/json/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

var workingDirectory = regexp.MustCompile(`<env>\s*Working directory: (.+)`)

// folder reads the system prompt.
func folder(req *turn.Request) string {
	if match := workingDirectory.FindStringSubmatch(systemPrompt(req)); match != nil {
		return path.Clean(match[1])
	}
	return ""
}

// title names a chat after its first words.
func title(req *turn.Request) (string, error) {
	for i := len(req.History) - 1; i >= 0; i-- {
		it, _ := req.History[i].Get() // an item that cannot be read has no words
		if quoted := asksTitle.FindStringSubmatch(strings.TrimSpace(it.Text())); quoted != nil {
			return turn.TitleOf(quoted[1], 50), nil
		}
		if it.Typed() && it.Words() != "" {
			return turn.TitleOf(it.Words(), 50), nil
		}
	}
	last, err := req.History[len(req.History)-1].Get()
	return turn.TitleOf(last.Text(), 50), err
}

// failure matches the start of what opencode says of a tool that failed, and of
// what most commands print when they do. opencode 1 passes on no exit code.
var failure = regexp.MustCompile(`(?im)^(?:error\b|fatal\b|failed\b|FAIL\b|traceback |could not find |the \w+ tool was called with invalid)|: (?:command not found|no such file|error\b)`)

// exited ends the result of a command that failed in opencode 2.
var exited = regexp.MustCompile(`(?:^|\n)Exited with code (-?\d+)\s*$`)

// readRun reads a call to bash, or to opencode 2's shell, as a command.
func readRun(call, result turn.Item) turn.Run {
	run, tool := turn.Run{Output: result.Text()}, call.Tool.Name
	code := exited.FindStringSubmatch(run.Output[max(len(run.Output)-100, 0):])
	switch {
	case tool == "shell" && code != nil && code[1] != "0":
		run.Outcome, run.ExitCode = turn.Failed, code[1]
	case tool == "shell", tool == "read", tool == "grep": // the words of an error may be just what it found
	case failure.MatchString(run.Output[:min(len(run.Output), 1000)]):
		run.Outcome = turn.Failed
	}
	var arguments struct {
		Command string `json:"command"`
		Workdir string `json:"workdir"`
	}
	if (tool == "bash" || tool == "shell") && json.Unmarshal([]byte(call.Arguments), &arguments) == nil {
		run.Command, run.Workdir = strings.TrimSpace(arguments.Command), arguments.Workdir
	}
	run.Harmless = run.Outcome == turn.Failed || slices.Contains([]string{"read", "glob", "grep"}, tool)
	return run
}
