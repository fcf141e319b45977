package resume

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// A Shelf is the folder of saved conversations. Only the holder of a
// conversation's workspace writes its file.
type Shelf struct {
	home grok.Home

	mu     sync.Mutex // guards listed
	listed map[string]Entry
}

// An Entry is one conversation in the list.
type Entry struct {
	About
	ID, Model string
	LastUsed  time.Time
	// MessageAt is that of Saved. Unlike LastUsed, it stays as it is when a session closes.
	MessageAt int64
}

// Open returns the shelf of a Grok home.
func Open(home grok.Home) *Shelf { return &Shelf{home: home} }

func (s *Shelf) path(id string) string { return s.home.Own("resumable", id+".json") }

// Has reports whether anything is saved of a conversation.
func (s *Shelf) Has(id string) bool {
	_, err := os.Stat(s.path(id))
	return err == nil
}

// Load returns the zero value when nothing is saved. Its error is
// turn.ErrStateDamaged, or turn.ErrStateUnread when trying again may help.
func (s *Shelf) Load(id string) (Saved, error) {
	data, err := private.ReadFile(s.path(id))
	switch saved, ok := replay(data); {
	case err != nil:
		return Saved{}, turn.ErrStateUnread.Saying(
			"The gateway cannot read what it saved of this conversation (%v), so fix that and send the message again.", err)
	case data != nil && (!ok || !saved.State.Started()):
		return Saved{}, turn.ErrStateDamaged
	default:
		saved.Context.Unseparated = cmp.Or(saved.Context.Unseparated, new(saved.State.Prompts))
		return saved, nil
	}
}

// Save writes a conversation's file, and waits for the disk.
func (s *Shelf) Save(id string, saved Saved) error { return s.save(id, saved, private.WriteFile) }

func (s *Shelf) save(id string, saved Saved, write func(string, []byte) error) error {
	saved.Version = version
	data, err := json.Marshal(saved, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = write(s.path(id), data)
	}
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(s.path(id)), 0o700) == nil {
		err = write(s.path(id), data)
	}
	switch {
	case private.IsFull(err):
		return turn.ErrDiskFull
	case err != nil:
		return turn.ErrStateUnsaved.Saying("The gateway cannot save this conversation (%v), so fix that and send the message again.", err)
	default:
		return nil
	}
}

// Remove deletes a conversation's file.
func (s *Shelf) Remove(id string) { _ = os.Remove(s.path(id)) }

// SweepTemps removes what interrupted saves left behind.
func (s *Shelf) SweepTemps() {
	temps, _ := fs.Glob(os.DirFS(s.home.Own("resumable")), "*.tmp")
	for _, name := range temps {
		id, _, _ := strings.Cut(name, ".")
		private.SweepTemps(s.path(id))
	}
}

// UnusedFor reports whether a conversation has gone unused for some time.
func (s *Shelf) UnusedFor(id string, limit time.Duration) bool {
	info, err := os.Stat(s.path(id))
	if err != nil {
		return false
	}
	age := time.Since(info.ModTime())
	if age < -time.Hour || age > ended.SuspectAge { // the clock was wrong then, or is now
		_ = os.Chtimes(s.path(id), time.Time{}, time.Now())
		return false
	}
	return age > limit
}

var savedName = regexp.MustCompile(`^[0-9a-f]{32}\.json$`)

// IDs lists the conversations.
func (s *Shelf) IDs() []string {
	files, _ := os.ReadDir(s.home.Own("resumable"))
	var ids []string
	for _, file := range files {
		if savedName.MatchString(file.Name()) {
			ids = append(ids, strings.TrimSuffix(file.Name(), ".json"))
		}
	}
	return ids
}

// List returns the conversations that skip does not name, the most recently used
// first. It reads only the files that have changed since it was last called.
func (s *Shelf) List(skip func(id string) bool) []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changed []string
	listed := map[string]Entry{}
	for _, id := range slices.DeleteFunc(s.IDs(), skip) {
		info, err := os.Stat(s.path(id))
		if err != nil {
			continue
		}
		if listed[id] = s.listed[id]; !listed[id].LastUsed.Equal(info.ModTime()) {
			saved, _ := s.Load(id) // a damaged one can still be forgotten
			listed[id], changed = Entry{saved.About, id, saved.State.Setup.Model, info.ModTime(), saved.MessageAt}, append(changed, id)
		}
	}
	if len(changed) > 0 {
		for id, title := range s.home.Titles(changed...) {
			entry := listed[id]
			entry.Title = title
			listed[id] = entry
		}
	}
	s.listed = listed
	return slices.SortedFunc(maps.Values(listed), func(a, b Entry) int { return b.LastUsed.Compare(a.LastUsed) })
}
