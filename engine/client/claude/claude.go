package claude

import (
	"encoding/json/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// cue marks what Claude Code adds to a conversation by itself.
func cue(it *turn.Item) {
	if len(it.Parts) == 0 {
		return
	}
	switch text := strings.TrimSpace(it.Parts[0].Text); {
	case it.Kind == turn.Developer: // it moves behind a message that comes before any reply
		it.Loose = true
	case it.Kind == turn.Assistant && text == "No response requested.":
		*it = turn.Item{Kind: turn.Blank, Loose: true}
	case it.Kind != turn.User:
	case strings.HasPrefix(text, "[Request interrupted by user"):
		it.Cue = turn.Abort
	case strings.HasPrefix(text, "This session is being continued from a previous conversation"):
		it.Cue = turn.Summary
	case strings.HasPrefix(text, "<system-reminder>") && strings.HasSuffix(text, "</system-reminder>"):
		it.Cue, it.Loose = turn.Automatic, true
	case automatic.MatchString(text):
		it.Cue = turn.Automatic
	}
}

// automatic opens the other messages that Claude Code writes in the user's role.
var automatic = regexp.MustCompile(`^(?:<task-notification>|<local-command-|\w+ hook feedback:|Goal check-in:|` +
	`Your response was cut off because|\[Your previous response had no visible output)`)

// cueSkills marks the text of each skill that the last step launched. It comes in the
// user's role, after the results, and nothing in it says what it is.
func cueSkills(history turn.History) {
	launched := 0
	for i := history.AfterModel(); i < len(history); i++ {
		switch it, _ := history[i].Get(); { // the planner reports any error
		case it.Kind == turn.Output && len(it.Parts) > 0 && strings.HasPrefix(it.Parts[0].Text, "Launching skill:"):
			launched++
		case it.Typed() && launched > 0:
			launched--
			history[i].Refine(func(it *turn.Item) { it.Cue = turn.Automatic })
		}
	}
}

// everyday are the tools that are described in full. Claude Code gains others with
// most releases, so it is these that are listed.
var everyday = []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep", "Skill", "TodoWrite", "WebFetch", "ToolSearch", "StructuredOutput"}

func markRare(tools *[]turn.Tool) {
	for i, t := range *tools {
		(*tools)[i].Rare = !slices.Contains(everyday, t.Name) && !strings.HasPrefix(t.Name, "mcp__")
	}
}

var workingDirectory = regexp.MustCompile(`(?m)^\W*(?:Primary w|W)orking directory: (.+)$`)

// folder reads the system messages that come before the model first speaks.
func folder(req *turn.Request) string {
	for i := range req.History {
		switch it, _ := req.History[i].Get(); {
		case it.Kind.FromModel():
			return ""
		case it.Kind == turn.Developer:
			if match := workingDirectory.FindStringSubmatch(it.Text()); match != nil {
				return path.Clean(match[1])
			}
		}
	}
	return ""
}

var tags = regexp.MustCompile(`</?\w+>`)

// title names a chat after its first words.
func title(req *turn.Request) (string, error) {
	text := lastWords(req)[0]
	if _, quoted, ok := strings.Cut(text, "<session>"); ok {
		text, _, _ = strings.Cut(quoted, "</session>")
	}
	body, err := json.Marshal(struct {
		Title string `json:"title"`
	}{turn.TitleOf(tags.ReplaceAllString(text, " "), 50)}, wire.Lenient)
	return string(body), err
}

var exited = regexp.MustCompile(`(?m)^Exit code (-?\d+)$`)

// readRun reads a call to Bash as a command.
func readRun(call, result turn.Item) turn.Run {
	run := turn.PlainRun(result)
	if call.Tool.Name != "Bash" {
		run.Harmless = run.Harmless || slices.Contains([]string{"Read", "Glob", "Grep"}, call.Tool.Name)
		return run
	}
	var arguments struct {
		Command string `json:"command"`
	}
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // then it is no command
	run.Command = strings.TrimSpace(arguments.Command)
	if run.Outcome == turn.Succeeded {
		run.ExitCode = "0"
	} else if code := exited.FindStringSubmatch(run.Output[:min(len(run.Output), 100)]); code != nil {
		run.ExitCode = code[1]
	}
	return run
}
