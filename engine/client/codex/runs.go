package codex

import (
	"encoding/json/v2"
	"regexp"
	"strings"

	"gateway/engine/turn"
)

var (
	exited   = regexp.MustCompile(`(?m)^(?:Process exited with code|Exit code:) (-?\d+)`)
	rejected = regexp.MustCompile(`(?i)^(?:error\b|failed\b|aborted$|unsupported call|\w+ is not allowed|\w+ (?:verification )?failed|traceback )`)
)

// readRun reads the heading that Codex puts on a tool's output. Only that counts
// for the outcome, since a command may print anything.
func readRun(call, result turn.Item) turn.Run {
	var arguments struct {
		Cmd     string `json:"cmd"`
		Command string `json:"command"`
		Workdir string `json:"workdir"`
	}
	if !call.Freeform {
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // then it is no shell command
	}
	run := turn.Run{Command: strings.TrimSpace(arguments.Cmd + arguments.Command), Workdir: arguments.Workdir, Output: result.Text()}
	heading, _, headed := strings.Cut(run.Output[:min(len(run.Output), 300)], "\nOutput:")
	switch code := exited.FindStringSubmatch(heading); {
	case code != nil:
		if run.ExitCode = code[1]; run.ExitCode != "0" {
			run.Outcome = turn.Failed
		}
	case strings.Contains(heading, "Process running with session ID"):
		run.Outcome = turn.Running
	case rejected.MatchString(heading):
		run.Outcome, headed = turn.Failed, false
	default:
		headed = headed && strings.Contains(heading, "Wall time:")
	}
	if headed {
		run.Output = run.Output[len(heading):]
	}
	run.Harmless = call.Tool.Name == "view_image" || run.Outcome == turn.Failed && call.Tool.Name != "write_stdin"
	return run
}
