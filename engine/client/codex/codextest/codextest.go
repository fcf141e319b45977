// Package codextest builds histories of tool steps for tests, with results
// worded as Codex 0.177 words them.
package codextest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gateway/engine/client/codex"
	"gateway/engine/turn"
)

// Items are a call and its result, or several. In a result, "#" stands for a
// number that differs from one run to the next.
type Items []turn.Item

// Tool is a call of any tool.
func Tool(name, arguments, result string) Items {
	return Items{
		{Kind: turn.Call, Tool: turn.ToolName{Name: name}, Arguments: arguments, Freeform: name == "apply_patch"},
		turn.Message(turn.Output, result),
	}
}

func chunk(state, output string) string {
	return "Chunk ID: b45f#\nWall time: 0.0# seconds\nProcess " + state + "\nOriginal token count: #\nOutput:\n" + output
}

// Run is a shell command that has finished.
func Run(command string, code int, output string) Items {
	return Tool("exec_command", fmt.Sprintf(`{"cmd":%q}`, command), chunk(fmt.Sprint("exited with code ", code), output))
}

// Poll is a look at a command that is still running.
func Poll() Items {
	return Tool("write_stdin", `{"session_id":32642,"chars":""}`, chunk("running with session ID 32642", ""))
}

// Patch is an edit that was applied.
func Patch() Items {
	return Tool("apply_patch", "*** Begin Patch", "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\nA a.txt\n")
}

// Together makes steps parallel: first all the calls, then all the results.
func Together(steps ...Items) Items {
	items := slices.Concat(steps...)
	slices.SortStableFunc(items, func(a, b turn.Item) int { return int(a.Kind) - int(b.Kind) })
	return items
}

// Request has a user's message and then the steps.
func Request(steps ...Items) *turn.Request {
	items, count := []turn.Item{turn.Message(turn.User, "Go on.")}, map[turn.Kind]int{}
	for _, it := range slices.Concat(steps...) {
		count[it.Kind]++
		id := strconv.Itoa(count[it.Kind])
		if it.Kind == turn.Output {
			it = turn.Message(turn.Output, strings.ReplaceAll(it.Text(), "#", id))
		}
		it.CallID = id
		items = append(items, it)
	}
	return &turn.Request{History: turn.HistoryOf(items...), Client: codex.Dialect.Client}
}
