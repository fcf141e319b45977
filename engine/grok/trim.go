package grok

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/acp"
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

// history returns nil for a session that has none.
func (w *Workspace) history(session string) (path string, lines []byte, err error) {
	for _, folder := range w.cli.Home.transcripts()[w.id] {
		path = filepath.Join(folder, filepath.Base(session), "chat_history.jsonl")
		if lines, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return path, lines, err
		}
	}
	return "", nil, nil
}

// CanCutAt reports whether a session's history shows the step that made a call.
func (w *Workspace) CanCutAt(session, call string) bool {
	_, lines, _ := w.history(session)
	return call != "" && Trim{Prompts: len(lines), Calls: []string{call}}.size(lines) < len(lines)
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
		var line struct {
			Type   string       `json:"type"`
			Prompt *int         `json:"prompt_index"`
			Calls  []calledTool `json:"tool_calls"`
		}
		_ = acp.Decode(text, &line) // a line that we cannot read stays
		if line.Prompt != nil && *line.Prompt >= t.Prompts {
			return offset
		}
		if slices.ContainsFunc(line.Calls, func(c calledTool) bool { return slices.Contains(t.Calls, c.ID) }) {
			return size
		}
		if offset += len(text); line.Type != "reasoning" {
			size = offset
		}
	}
	return offset
}
