package grok

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/clearing"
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

// historyPath is empty for a session that has no history where we know it to be.
func (h Home) historyPath(workspace, session string) string {
	for _, folder := range h.transcripts(workspace)[workspace] {
		path := filepath.Join(folder, filepath.Base(session), "chat_history.jsonl")
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return ""
}

// Transcript is a session's history, for clearing.
func (h Home) Transcript(workspace, session string) clearing.Transcript {
	return clearing.Transcript{Path: h.historyPath(workspace, session)}
}

// HasHistory reports whether a session's history is where we know it to be.
func (h Home) HasHistory(workspace, session string) bool {
	return h.historyPath(workspace, session) != ""
}

// history returns nil for a session that has none.
func (h Home) history(workspace, session string) (path string, lines []byte, err error) {
	if path = h.historyPath(workspace, session); path != "" {
		lines, err = os.ReadFile(path)
	}
	return path, lines, err
}

// An Outline is what a session's history holds, without its words.
type Outline struct {
	Prompts, Answered, Finished map[int]bool
	Calls                       map[string]bool
}

// Errors of Survey, beside those of the file system.
var (
	ErrNoHistory     = errors.New("the session has no history where we know it to be")
	ErrUnknownLayout = errors.New("the history is not laid out as we know it")
	ErrGarbled       = errors.New("the history is damaged")
)

// Survey outlines a session's history. The CLI resumes a damaged one without a
// word, with whatever lines it can read.
func (h Home) Survey(workspace, session string) (Outline, error) {
	path, history, err := h.history(workspace, session)
	switch {
	case err != nil:
		return Outline{}, err
	case path == "":
		return Outline{}, ErrNoHistory
	case len(bytes.TrimSpace(history)) == 0: // the CLI would fill it again from its other records
		return Outline{}, ErrGarbled
	default:
		return outline(history)
	}
}

func outline(history []byte) (Outline, error) {
	o := Outline{Prompts: map[int]bool{}, Answered: map[int]bool{}, Finished: map[int]bool{}, Calls: map[string]bool{}}
	prompt, unknown := -1, false
	for text := range bytes.Lines(history) {
		var line historyLine
		err := acp.Decode(text, &line)
		switch {
		case len(bytes.TrimSpace(text)) == 0:
		case err != nil && !bytes.HasSuffix(text, []byte("\n")): // cut short by a kill
		case err != nil && !jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)):
			return o, ErrGarbled
		case line.Prompt != nil:
			prompt, o.Prompts[*line.Prompt] = *line.Prompt, true
		case line.Type == "assistant":
			o.Answered[prompt], o.Finished[prompt] = true, len(line.Calls) == 0
			for _, call := range line.Calls {
				o.Calls[call.ID] = true
			}
		case !slices.Contains([]string{"system", "user", "reasoning", "backend_tool_call", "tool_result"}, line.Type):
			unknown = true
		}
	}
	return o, o.checkLayout(unknown)
}

// checkLayout tells a transcript in another layout from one that is merely short.
func (o Outline) checkLayout(unknownLines bool) error {
	if len(o.Prompts) == 0 && o.Answered[-1] || unknownLines && (len(o.Prompts) == 0 || len(o.Answered) == 0) {
		return ErrUnknownLayout
	}
	return nil
}
