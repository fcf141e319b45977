// Package steps reads the current turn of a history as tool calls with their
// results, and knows how Codex words those. It is pure.
package steps

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gateway/engine/turn"
)

// lookBack bounds how many items one walk decodes.
const lookBack = 120

// Outcome is how a step went.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	Running // the command has not finished yet
)

// A Step is one call and its result.
type Step struct {
	// Command is the shell command, for a step that ran one.
	Command string
	// Action is equal for two steps that asked for the same thing.
	Action   string
	Outcome  Outcome
	ExitCode string
	// Fresh is set on the results that this request brings.
	Fresh bool

	tool, output string
}

// Recent yields the steps since the user last spoke, newest first. It decodes
// only as far back as it is followed.
func Recent(history turn.History) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		results, fresh := map[string]Step{}, true
		for i := len(history) - 1; i >= max(0, len(history)-lookBack); i-- {
			it, err := history[i].Get()
			switch result, answered := results[it.CallID]; {
			case err != nil || it.Kind == turn.User:
				return
			case it.Kind == turn.Output:
				results[it.CallID] = resultOf(it.Text(), fresh)
			case it.Kind == turn.Call && answered:
				fresh = false
				if !yield(result.of(it)) {
					return
				}
			}
		}
	}
}

// Fresh returns the steps whose results this request brings, newest first,
// without decoding any item before them.
func Fresh(history turn.History) []Step {
	count := 0
	for i := len(history) - 1; i >= 0; i-- {
		it, err := history[i].Get()
		if err != nil || it.Kind != turn.Output && it.Kind != turn.Developer {
			break
		}
		if it.Kind == turn.Output {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	var fresh []Step
	for step := range Recent(history) {
		if !step.Fresh { // a result had no call
			break
		}
		fresh = append(fresh, step)
		if len(fresh) == count {
			break
		}
	}
	return fresh
}

var (
	exited   = regexp.MustCompile(`(?m)^(?:Process exited with code|Exit code:) (-?\d+)`)
	rejected = regexp.MustCompile(`(?i)^(?:error\b|failed\b|aborted$|unsupported call|\w+ is not allowed|\w+ (?:verification )?failed|traceback )`)
)

func resultOf(output string, fresh bool) Step {
	step := Step{output: output, Fresh: fresh}
	// Only the header counts: a command may print anything.
	header, _, _ := strings.Cut(output[:min(len(output), 300)], "\nOutput:")
	switch code := exited.FindStringSubmatch(header); {
	case code != nil:
		step.ExitCode = code[1]
		if step.ExitCode != "0" {
			step.Outcome = Failed
		}
	case strings.Contains(header, "Process running with session ID"):
		step.Outcome = Running
	case rejected.MatchString(header):
		step.Outcome = Failed
	}
	return step
}

func (s Step) of(call turn.Item) Step {
	var arguments struct {
		Cmd     string `json:"cmd"`
		Command string `json:"command"`
		Workdir string `json:"workdir"`
	}
	if !call.Freeform {
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // then it is no shell command
	}
	s.tool, s.Command = call.Tool.Name, strings.TrimSpace(arguments.Cmd+arguments.Command)
	s.Action = arguments.Workdir + "\x00" + s.Command
	if s.Command == "" {
		s.Action = call.Tool.Namespace + "\x00" + call.Tool.Name + "\x00" + call.Arguments
	}
	return s
}

var (
	runHeader = regexp.MustCompile(`^(?:Chunk ID|Wall time|Original token count):`)
	// A duration or an address, with the character before it.
	runNumber = regexp.MustCompile(`^\W(?:\d+(?:\.\d+)? ?(?:ms|s|seconds)|0x[0-9a-f]{6,})\b`)
)

// Result is the step's output, less what differs between two equal runs. One
// unanchored pattern would do the same, at many times the cost.
func (s Step) Result() string {
	var result strings.Builder
	result.Grow(len(s.output))
	for line := range strings.Lines(s.output) {
		if runHeader.MatchString(line) {
			continue
		}
		line = "\n" + strings.TrimSuffix(line, "\n")
		for i := 1; i < len(line); i++ {
			if line[i] < '0' || line[i] > '9' {
				continue
			}
			if match := runNumber.FindString(line[i-1 : min(i+40, len(line))]); match != "" {
				result.WriteString(line[:i])
				line, i = line[i-1+len(match):], 0
			}
		}
		result.WriteString(line)
	}
	return result.String()
}

var (
	separator = regexp.MustCompile(`\|\||&&|[|;&\n]`)
	harmless  = strings.NewReplacer("2>&1", "", "2>/dev/null", "")
	readers   = []string{
		"cat ", "ls ", "rg ", "grep ", "head ", "tail ", "nl ", "wc ", "pwd ", "cd ", "which ", "stat ", "tree ", "sed -n ",
		"git status ", "git diff ", "git log ", "git show ",
	}
)

// Words splits a command that runs one program, whose own exit code is then the
// step's. It returns nil for any other step.
func (s Step) Words() []string {
	command := harmless.Replace(s.Command)
	if command == "" || strings.ContainsAny(command, "|;&<>`$\n") {
		return nil
	}
	return strings.Fields(command)
}

// OnlyLooks reports whether the step is known to have changed nothing.
func (s Step) OnlyLooks() bool {
	if s.Command == "" {
		return s.tool == "view_image" || s.Outcome == Failed && s.tool != "write_stdin"
	}
	command := harmless.Replace(s.Command)
	if strings.ContainsAny(command, ">`(") {
		return false
	}
	for _, part := range separator.Split(command, -1) {
		part = strings.TrimSpace(part) + " "
		if !slices.ContainsFunc(readers, func(reader string) bool { return strings.HasPrefix(part, reader) }) {
			return false
		}
	}
	return true
}
