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

// Written returns the calls that a session's history holds. It is nil when that
// history is not laid out as we know it.
func (w *Workspace) Written(session string) map[string]bool {
	_, history, _ := w.history(session)
	calls, known := map[string]bool{}, false
	for text := range bytes.Lines(history) {
		line := readHistoryLine(text)
		known = known || line.Prompt != nil
		for _, call := range line.Calls {
			calls[call.ID] = call.ID != ""
		}
	}
	if !known {
		return nil
	}
	return calls
}

func readHistoryLine(text []byte) (line historyLine) {
	_ = acp.Decode(text, &line) // a line that we cannot read is none of ours to cut
	return line
}

func (w *Workspace) trim(session string, t Trim) error {
	path, lines, err := w.history(session)
	if size := t.size(lines); err == nil && size < len(lines) {
		return os.Truncate(path, int64(size))
	}
	return err
}

// size is how many bytes of a history stay. Reasoning goes with the step that
// it led to.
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
		if line.Type != "reasoning" {
			size = offset
		}
	}
	return offset
}
