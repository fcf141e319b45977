package grok

import (
	"bytes"
	"os"
	"slices"

	"gateway/engine/grok/acp"
)

// A Trim cuts a session's history on disk, ahead of resuming it, where none of
// the CLI's methods can.
type Trim struct {
	// Prompts is how many stand. The CLI writes its history and its rewind points
	// apart, so a kill can leave a prompt in the one that the other does not
	// list, and the model would hear it twice.
	Prompts int
	// Calls cuts a prompt short, at the first step that made one of them. The
	// CLI rewinds whole prompts only.
	Calls []string
}

func readHistoryLine(text []byte) (line historyLine) {
	_ = acp.Decode(text, &line) // a line that we cannot read is none of ours to cut
	return line
}

func (w *Workspace) trim(session string, t Trim) error {
	path, lines, err := w.cli.Home.history(w.id, session)
	if size := t.size(lines); err == nil && size < len(lines) {
		return os.Truncate(path, int64(size))
	}
	return err
}

// size is how many bytes of a history stay. Reasoning and searches go with the
// step that they led to.
func (t Trim) size(history []byte) (size int) {
	offset := 0
	for text := range bytes.Lines(history) {
		line := readHistoryLine(text)
		if line.Prompt != nil && *line.Prompt >= t.Prompts {
			return offset
		}
		if slices.ContainsFunc(line.Calls, func(c calledTool) bool { return slices.Contains(t.Calls, c.ID) }) {
			return size
		}
		offset += len(text)
		if line.Type != "reasoning" && line.Type != "backend_tool_call" {
			size = offset
		}
	}
	return offset
}
