package grok

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gateway/engine/acp"
)

// trim cuts a session's history on disk back to its first keep prompts, ahead
// of resuming it. The CLI writes that history and its list of rewind points
// apart, so a kill can leave a prompt in the one that the other does not list.
// No method can then remove it, and the model would hear it twice.
func (w *Workspace) trim(session string, keep int) error {
	for _, folder := range w.cli.Home.transcripts()[w.id] {
		path := filepath.Join(folder, filepath.Base(session), "chat_history.jsonl")
		history, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if size := standingSize(history, keep); size < len(history) {
			return os.Truncate(path, int64(size))
		}
	}
	return nil
}

// standingSize is the offset of the first prompt whose index is keep or more.
func standingSize(history []byte, keep int) (size int) {
	for line := range bytes.Lines(history) {
		var entry struct {
			Prompt *int `json:"prompt_index"`
		}
		if bytes.Contains(line, []byte(`"prompt_index":`)) && acp.Decode(line, &entry) == nil && entry.Prompt != nil && *entry.Prompt >= keep {
			break
		}
		size += len(line)
	}
	return size
}
