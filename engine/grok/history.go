package grok

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
)

// A historyLine is what we read of a line of a session's chat_history.jsonl. The
// format is the CLI's own, and undocumented.
type historyLine struct {
	Type      string         `json:"type"`
	Prompt    *int           `json:"prompt_index"`
	CallID    string         `json:"tool_call_id"`
	Content   jsontext.Value `json:"content"`
	Synthetic string         `json:"synthetic_reason"`
	Calls     []calledTool   `json:"tool_calls"`
}

type calledTool struct {
	ID string `json:"id"`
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
