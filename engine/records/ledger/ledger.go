// Package ledger records what each session and one-shot call spent, in Grok's
// own figures and with no content. Each day has a file of JSON lines that is
// only ever appended to, so a crash can cost one line at most.
package ledger

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"path/filepath"
	"sync"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

const (
	dayLayout = time.DateOnly
	extension = ".jsonl"
)

// An Entry adds to what a session has spent.
type Entry struct {
	Provider string `json:"provider"`
	Session  string `json:"session"`
	Model    string `json:"model"`
	// Project is the name of the working folder, if there is one.
	Project string `json:"project,omitzero"`
	Client  string `json:"client,omitzero"`
	// Message is when the user's message came that this was spent on, in Unix milliseconds.
	Message int64 `json:"message,omitzero"`
	// Miss is set for a model call that missed xAI's cache.
	Miss       turn.Miss `json:"miss,omitzero"`
	turn.Spend `json:",embed"`
}

// A Ledger is the folder of those files.
type Ledger struct {
	dir string

	mu        sync.Mutex // guards unwritten
	unwritten []dated    // kept through a full disk
}

type dated struct {
	day string
	Entry
}

// maxUnwritten bounds the memory that a disk which stays full can take.
const maxUnwritten = 10_000

// Open returns the ledger of a state folder.
func Open(stateDir string) *Ledger { return &Ledger{dir: filepath.Join(stateDir, "ledger")} }

// Add books an entry on the local day of at. What cannot be written now is
// tried again with the next entry, or the next reading.
func (l *Ledger) Add(at time.Time, e Entry) {
	if e.Spend == (turn.Spend{}) {
		return
	}
	l.mu.Lock()
	if len(l.unwritten) < maxUnwritten {
		l.unwritten = append(l.unwritten, dated{at.Format(dayLayout), e})
	}
	l.mu.Unlock()
	l.flush()
}

func (l *Ledger) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.unwritten) > 0 && l.write(l.unwritten[0]) == nil {
		l.unwritten = l.unwritten[1:]
	}
}

func (l *Ledger) write(e dated) error {
	// An entry that could never be encoded would hold up all those behind it.
	line, err := json.Marshal(e.Entry, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	// The newline goes first, so that a line torn by a crash cannot spoil the next.
	return private.Append(filepath.Join(l.dir, e.day+extension), append([]byte("\n"), line...))
}
