package clearing

import (
	"bytes"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A Transcript is one session's chat_history.jsonl.
type Transcript struct {
	// Path is empty if it is not where we know it to be.
	Path string
	// Unseparated is how many of its prompts were made with no Separator. Their results stay.
	Unseparated int
}

// A Change is what Clear did, in tokens.
type Change struct{ Freed, Added int }

// Everything is a number of recent steps with which Clear only puts results in.
const Everything = math.MaxInt

// beside names a file that lies among the conversation's transcripts, and goes when they do.
func (t Transcript) beside(name string) string {
	if t.Path == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(filepath.Dir(t.Path)), name)
}

// backup holds the history from before a clearing, until the model has answered on that.
func (t Transcript) backup() string { return t.beside(".gateway-before-clearing") }

// Clear puts in the results of the last step, by the CLI's ids of their calls, and clears
// all but some recent steps. No CLI may have the session open. The file changes in one step, and
// only once the archive has every piece.
func (t Transcript) Clear(results map[string]string, recent int) (change Change, err error) {
	history, err := os.ReadFile(t.Path)
	if err != nil {
		return change, err
	}
	exchanges, err := parse(history, 0)
	if err != nil || !bytes.HasSuffix(history, []byte("\n")) {
		return change, ErrUnknownLayout
	}
	for id, text := range results {
		if err := exchanges[len(exchanges)-1].putResult(id, text); err != nil {
			return change, err
		}
		change.Added += turn.TokensOf(len(text), 0)
	}
	before := join(exchanges)

	var pieces bytes.Buffer
	remark := explanation
	if bytes.Contains(history, []byte(explanation)) {
		remark = ""
	}
	keep := func(piece Piece) string {
		piece.ID = strings.ToLower(rand.Text()[:idLength])
		_ = json.MarshalWrite(&pieces, piece, lenient) // strings always encode
		pieces.WriteByte('\n')
		defer func() { remark = "" }()
		return placeholder(piece.ID, remark)
	}
	sizes := make([]Size, len(exchanges))
	for i, e := range exchanges {
		sizes[i].Step = len(e.calls()) > 0
	}
	for _, e := range exchanges[:recentFrom(sizes, recent)] {
		change.Freed += t.clear(e, keep).Clearable
	}
	if change.Freed > 0 && !t.Unproven() {
		err = private.WriteFileQuickly(t.backup(), before)
	}
	if err = errors.Join(err, t.Archive().add(pieces.Bytes())); err != nil {
		return change, err
	}
	return change, private.WriteFile(t.Path, join(exchanges))
}

// Unproven reports whether there has been a clearing since the last Accept.
func (t Transcript) Unproven() bool {
	info, err := os.Stat(t.backup())
	return err == nil && info.Size() > 0
}

// Accept gives up the history from before.
func (t Transcript) Accept() { _ = os.Remove(t.backup()) }

// Undo puts that history back.
func (t Transcript) Undo() error { return os.Rename(t.backup(), t.Path) }

// clear returns the size that an exchange had.
func (t Transcript) clear(e *exchange, keep keeper) Size {
	size := Size{Tokens: e.tokens(), Step: len(e.calls()) > 0}
	e.clear(keep, e.prompt >= t.Unseparated)
	size.Clearable = max(size.Tokens-e.tokens(), 0)
	return size
}

// A Sizer follows a transcript that only grows, and reads each part of it about once.
type Sizer struct {
	Transcript
	sizes []Size
	// The last exchange may not be complete, so reading goes on from its start.
	offset int64
	prompt int
	err    error
}

// Sizes are those of the exchanges that the CLI has written down so far.
func (s *Sizer) Sizes() ([]Size, error) {
	if s.err != nil {
		return nil, s.err
	}
	var exchanges []*exchange
	if exchanges, s.err = s.readOn(); len(exchanges) == 0 {
		return s.sizes, s.err
	}
	last := exchanges[len(exchanges)-1]
	for _, e := range exchanges[:len(exchanges)-1] {
		s.sizes = append(s.sizes, s.clear(e, func(Piece) string { return placeholder(strings.Repeat("a", idLength), "") }))
		s.offset += int64(e.size)
	}
	s.prompt = last.prompt
	return append(s.sizes, Size{Tokens: last.tokens(), Step: len(last.calls()) > 0}), nil
}

func (s *Sizer) readOn() ([]*exchange, error) {
	file, err := os.Open(s.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(s.offset, io.SeekStart); err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return parse(rest[:bytes.LastIndexByte(rest, '\n')+1], s.prompt)
}
