// Package ended remembers which conversations have had a session, across
// restarts and across gateways that share a Grok home, so that none is paid
// for twice. It stores hashes, times and fixed reasons, never content.
package ended

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// FileName is the store's name in the Grok home.
const FileName = "gateway-ended-sessions.json"

// Errors of the store, beside those of the file system.
var (
	ErrCorrupt = errors.New("the file is damaged, or from a later release")
	ErrFull    = errors.New("the store is full")
)

// A Key stands for one conversation of one account.
type Key string

// A Store works from the file alone: each operation takes the lock, reads the
// file afresh and writes it back before letting go.
type Store struct {
	provider, home string
	now            func() time.Time

	mu sync.Mutex // guards the fields below, and is never held during I/O
	// unwritten holds closings whose write failed; "" stands for a release.
	unwritten map[Key]turn.Reason
	counted   fs.FileInfo // the file that count is true of
	count     int
}

// Open returns the store of a provider's Grok home. It touches nothing yet.
func Open(provider, home string) *Store {
	return &Store{provider: provider, home: home, now: time.Now, unwritten: map[Key]turn.Reason{}}
}

// Path is where the file is.
func (s *Store) Path() string { return filepath.Join(s.home, FileName) }

// Key leaves out the model and effort, so that changing them cannot reopen an
// ended conversation.
func (s *Store) Key(conversation string) Key {
	// Plain %q would follow Go's Unicode tables, which change between releases.
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q %+q %+q", s.provider, s.home, conversation))
	return Key(hex.EncodeToString(sum[:]))
}

// Lookup returns a conversation's reason, or "" when it has no record.
func (s *Store) Lookup(ctx context.Context, key Key) (reason turn.Reason, err error) {
	err = s.update(ctx, func(r *records) error {
		reason = r.Entries[key].Reason
		return nil
	})
	return reason, err
}

// Reserve records a conversation as live, unless it has a record already. It
// returns the reason that was there, so "" means that the caller has it.
func (s *Store) Reserve(ctx context.Context, key Key) (turn.Reason, error) {
	return s.take(ctx, key, func(existing turn.Reason) bool { return existing == "" })
}

// Resume is Reserve for a conversation that may have ended. The caller has it
// unless the reason that was there is Live.
func (s *Store) Resume(ctx context.Context, key Key) (turn.Reason, error) {
	return s.take(ctx, key, func(existing turn.Reason) bool { return existing != Live })
}

func (s *Store) take(ctx context.Context, key Key, may func(turn.Reason) bool) (existing turn.Reason, err error) {
	err = s.update(ctx, func(r *records) error {
		existing = r.Entries[key].Reason
		if existing == "" && len(r.Entries) >= MaxEntries {
			return ErrFull
		}
		if may(existing) {
			r.put(key, Live, self(), s.now())
		}
		return nil
	})
	return existing, err
}

// End replaces this process's live entry with the reason that it ended, or
// with no record at all if the reason is "". If that cannot be written now, it
// is applied ahead of the next operation.
func (s *Store) End(ctx context.Context, key Key, reason turn.Reason) error {
	s.mu.Lock()
	s.unwritten[key] = reason
	s.mu.Unlock()
	return s.Tidy(ctx)
}

// Flush makes a last attempt at closings that could not be written.
func (s *Store) Flush() {
	s.mu.Lock()
	waiting := len(s.unwritten)
	s.mu.Unlock()
	if waiting > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = s.Tidy(ctx) // or else the next gateway finds them as orphans
	}
}

// Tidy writes any failed closings, converts orphans and applies retention.
func (s *Store) Tidy(ctx context.Context) error {
	return s.update(ctx, func(*records) error { return nil })
}

// Clear forgets every conversation that is not live. A file that cannot be
// understood is moved aside instead, and aside is then its new path.
func (s *Store) Clear(ctx context.Context) (cleared int, aside string, err error) {
	err = s.locked(ctx, func() error {
		err := s.rewrite(func(r *records) error {
			for key, e := range r.Entries {
				if e.Reason != Live {
					r.remove(key)
					cleared++
				}
			}
			return nil
		})
		if !errors.Is(err, ErrCorrupt) && !errors.Is(err, private.ErrNotRegular) {
			return err
		}
		aside = s.Path() + s.now().Format(".damaged-20060102-150405.000")
		return os.Rename(s.Path(), aside)
	})
	if err != nil {
		return 0, "", err
	}
	return cleared, aside, nil
}

// Count returns how many conversations have ended. It takes no lock, and reads
// the file only when that has changed.
func (s *Store) Count() (int, error) {
	info, _ := os.Stat(s.Path())
	s.mu.Lock()
	counted, count := s.counted, s.count
	s.mu.Unlock()
	if info != nil && counted != nil && os.SameFile(info, counted) && info.ModTime().Equal(counted.ModTime()) && info.Size() == counted.Size() {
		return count, nil
	}
	r, err := s.read()
	if err != nil {
		return 0, err
	}
	return s.remember(info, r), nil
}

func (s *Store) remember(info fs.FileInfo, r *records) int {
	count := r.ended()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counted, s.count = info, count
	return count
}

func (s *Store) update(ctx context.Context, change func(*records) error) error {
	return s.locked(ctx, func() error { return s.rewrite(change) })
}

func (s *Store) locked(ctx context.Context, work func() error) error {
	unlock, err := private.Guard(ctx, s.Path())
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (s *Store) read() (*records, error) {
	data, err := private.ReadFile(s.Path())
	if err != nil {
		return nil, err
	}
	return parse(data)
}

// rewrite saves what tidying did even when change fails.
func (s *Store) rewrite(change func(*records) error) error {
	r, err := s.read()
	if err != nil {
		return err
	}
	before := r.Seq
	closings := s.replay(r)
	r.tidy(s.now(), owner.running)
	changeErr := change(r)
	if r.Seq != before {
		data, err := r.encode()
		if err != nil {
			return err
		}
		private.SweepTemps(s.Path())
		if err := private.WriteFile(s.Path(), data); err != nil {
			return err
		}
	}
	info, _ := os.Stat(s.Path())
	s.remember(info, r)
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.unwritten, func(key Key, reason turn.Reason) bool {
		written, ok := closings[key]
		return ok && written == reason
	})
	return changeErr
}

func (s *Store) replay(r *records) map[Key]turn.Reason {
	s.mu.Lock()
	closings := maps.Clone(s.unwritten)
	s.mu.Unlock()
	for key, reason := range closings {
		switch e, exists := r.Entries[key]; {
		case exists && e.Owner != self(): // someone else's by now
		case reason != "":
			r.put(key, reason, "", s.now())
		case exists:
			r.remove(key)
		}
	}
	return closings
}

// Refusal is how a record, or the error of an operation, refuses a request.
func Refusal(reason turn.Reason, err error) *turn.Failure {
	switch {
	case errors.Is(err, ErrFull):
		return turn.Refuse(turn.StoreFull)
	case err != nil:
		return turn.Refuse(turn.StoreUnavailable)
	case reason == Live:
		return turn.Refuse(turn.Concurrent)
	case reason.Known():
		return turn.Refuse(reason)
	default:
		return turn.Refuse(turn.SessionDead)
	}
}
