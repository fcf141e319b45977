// Package toolruns reads the current turn of a history as tool calls with their
// results, and knows which shell commands only look. It is pure.
package toolruns

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// lookBack bounds how many items one walk decodes.
const lookBack = 120

// A Step is one call and its result.
type Step struct {
	turn.Run
	// Action is equal for two steps that asked for the same thing.
	Action string
	// Fresh is set on the results that this request brings.
	Fresh bool
}

// Recent yields the steps since the user last spoke, newest first. It decodes
// only as far back as it is followed.
func Recent(req *turn.Request) iter.Seq[Step] {
	type result struct {
		turn.Item
		fresh bool
	}
	return func(yield func(Step) bool) {
		history, results, fresh := req.History, map[string]result{}, true
		for i := len(history) - 1; i >= max(0, len(history)-lookBack); i-- {
			it, err := history[i].Get()
			switch answer, answered := results[it.CallID]; {
			case err != nil || it.Kind == turn.User:
				return
			case it.Kind == turn.Output:
				results[it.CallID] = result{it, fresh}
			case it.Kind == turn.Call && answered:
				fresh = false
				run := req.Run(it, answer.Item)
				if !yield(Step{run, actionOf(it, run), answer.fresh}) {
					return
				}
			}
		}
	}
}

func actionOf(call turn.Item, run turn.Run) string {
	if run.Command != "" {
		return run.Workdir + "\x00" + run.Command
	}
	return call.Tool.Namespace + "\x00" + call.Tool.Name + "\x00" + call.Arguments
}

// Fresh returns the steps whose results this request brings, newest first,
// without decoding any item before them.
func Fresh(req *turn.Request) []Step {
	history, count := req.History, 0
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
	for step := range Recent(req) {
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

// runNumber is a duration or an address, with the character before it.
var runNumber = regexp.MustCompile(`^\W(?:\d+(?:\.\d+)? ?(?:ms|s|seconds)|0x[0-9a-f]{6,})\b`)

// Result is the step's output, less what differs between two equal runs. One
// unanchored pattern would do the same, at many times the cost.
func (s Step) Result() string {
	var result strings.Builder
	result.Grow(len(s.Output))
	result.WriteString(s.ExitCode)
	for line := range strings.Lines(s.Output) {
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
		return s.Harmless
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
