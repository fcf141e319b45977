package clearing

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"iter"
	"os"
	"regexp"

	"gateway/engine/grok/toolhost"
)

// A Piece is a result or an argument that was cleared.
type Piece struct {
	ID     string   `json:"id"`
	Text   string   `json:"text"`
	Images []string `json:"images,omitzero"` // data URIs
}

const idLength = 8

// explanation goes in a history's first placeholder, which outlasts any edit that
// leaves a later one.
const explanation = ". Get cleared text back with " + toolhost.Prefix + toolhost.Recall + "(id), and never copy a placeholder"

func placeholder(id, remark string) string { return "[cleared: recall id=" + id + remark + "]" }

var mention = regexp.MustCompile(`recall id=([a-z2-7]{8})`)

// Mentions are the ids of all in a text that looks like a placeholder.
func Mentions(text []byte) map[string]bool {
	ids := map[string]bool{}
	for _, match := range mention.FindAllSubmatch(text, -1) {
		ids[string(match[1])] = true
	}
	return ids
}

// An Archive is the file of one conversation's pieces, a line for each.
type Archive string

// Archive is that of the transcript's conversation.
func (t Transcript) Archive() Archive { return Archive(t.beside(".gateway-cleared")) }

// Find returns a piece that has one of some ids.
func (a Archive) Find(ids map[string]bool) (piece Piece, found bool) {
	for text := range a.lines(ids) {
		if json.Unmarshal(text, &piece, lenient) == nil { // or else a kill cut it short
			return piece, true
		}
	}
	return Piece{}, false
}

// lines yields those of some ids, and decodes none.
func (a Archive) lines(ids map[string]bool) iter.Seq[[]byte] {
	const start = len(`{"id":"`)
	return func(yield func([]byte) bool) {
		if len(ids) == 0 {
			return
		}
		file, err := os.Open(string(a))
		if err != nil {
			return
		}
		defer file.Close()
		for reader := bufio.NewReaderSize(file, 64<<10); err == nil; {
			var text []byte
			text, err = reader.ReadBytes('\n')
			if len(text) > start+idLength && ids[string(text[start:start+idLength])] && !yield(text) {
				return
			}
		}
	}
}

// add waits for the disk, since the transcript is about to lose what this keeps.
func (a Archive) add(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	file, err := os.OpenFile(string(a), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), lines...)) // a line that a kill cut short cannot spoil the next
	return errors.Join(err, file.Sync(), file.Close())
}

// Inherit gives a fork those of its parent's pieces that its own history mentions, or
// what it is about to be told.
func (t Transcript) Inherit(parent Transcript, told string) error {
	if _, err := os.Stat(string(parent.Archive())); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	history, err := os.ReadFile(t.Path)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	for text := range parent.Archive().lines(Mentions(append(history, told...))) {
		lines.Write(text)
	}
	return t.Archive().add(lines.Bytes())
}
