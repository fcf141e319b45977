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

// ID is the part of a key that names a conversation's files.
func (k Key) ID() string { return string(k[:min(len(k), 32)]) }

// A Store works from the file alone: each operation takes the lock, reads the
// file afresh and writes it back before letting go.
type Store struct {
	provider, home string
	now            func() time.Time
	// queue lines up this process's own operations, so that only another process
	// can make the wait for the lock run out.
	queue     chan struct{}
	lockedOut time.Time // when that last happened; guarded by queue

	mu sync.Mutex // guards the fields below, and is never held during I/O
	// unwritten holds closings whose write failed; a zero one is a release.
	unwritten map[Key]Record
	counted   fs.FileInfo // the file that ids is true of
	ids       map[string]bool
}

// Open returns the store of a provider's Grok home. It touches nothing yet.
func Open(provider, home string) *Store {
	return &Store{provider: provider, home: home, now: time.Now, queue: make(chan struct{}, 1), unwritten: map[Key]Record{}}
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

// Lookup returns a conversation's record.
func (s *Store) Lookup(ctx context.Context, key Key) (record Record, err error) {
	err = s.update(ctx, func(r *records) error {
		record = r.Entries[key].Record
		return nil
	})
	return record, err
}

// Reserve records a conversation as running, and returns the record that was there. The
// caller has it if there was none, or if it is resumable and was not running.
//
// Saved lists the ids of the conversations that can be resumed. Their records take none
// of the store's room, because clearing would not free them.
func (s *Store) Reserve(ctx context.Context, key Key, resumable bool, saved func() []string) (existing Record, err error) {
	err = s.update(ctx, func(r *records) error {
		existing = r.Entries[key].Record
		if existing.Reason == "" && len(r.Entries) >= MaxEntries && len(r.except(saved())) >= MaxEntries {
			return ErrFull
		}
		if existing.Reason == "" || resumable && existing.Reason != Running {
			r.put(key, Record{Running, resumable, existing.Carried}, self(), s.now())
		}
		return nil
	})
	return existing, err
}

// End replaces this process's running entry with a record, or with none for the
// zero value. If that cannot be written now, it is applied ahead of the next
// operation.
func (s *Store) End(ctx context.Context, key Key, record Record) error {
	s.mu.Lock()
	s.unwritten[key] = record
	s.mu.Unlock()
	return s.Tidy(ctx)
}

// Forgotten notes in their records that resumable conversations were forgotten, each
// at some message. They are given by their ids.
func (s *Store) Forgotten(ctx context.Context, messages map[string][16]byte) error {
	return s.update(ctx, func(r *records) error {
		for key, e := range r.Entries {
			if message, ok := messages[key.ID()]; ok && e.Reason != Running {
				r.put(key, Record{e.Reason, true, message}, "", time.UnixMilli(e.At))
			}
		}
		return nil
	})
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

// Clear forgets every conversation that is neither running nor saved. A file that cannot be
// understood is moved aside instead, and aside is then its new path.
func (s *Store) Clear(ctx context.Context, saved ...string) (cleared int, aside string, err error) {
	err = s.locked(ctx, func() error {
		err := s.rewrite(func(r *records) error {
			for _, key := range r.except(saved) {
				if r.Entries[key].Reason != Running {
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

// Count returns how many conversations have ended, leaving out those whose ids
// are saved for resuming. It takes no lock, and reads the file only when that has
// changed.
func (s *Store) Count(saved ...string) (int, error) {
	info, _ := os.Stat(s.Path())
	s.mu.Lock()
	counted, ids := s.counted, s.ids
	s.mu.Unlock()
	if info == nil || counted == nil || !os.SameFile(info, counted) || !info.ModTime().Equal(counted.ModTime()) || info.Size() != counted.Size() {
		r, err := s.read()
		if err != nil {
			return 0, err
		}
		ids = s.remember(info, r)
	}
	count := len(ids)
	for _, id := range saved {
		if ids[id] {
			count--
		}
	}
	return count, nil
}

func (s *Store) remember(info fs.FileInfo, r *records) map[string]bool {
	ids := r.ended()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counted, s.ids = info, ids
	return ids
}

func (s *Store) update(ctx context.Context, change func(*records) error) error {
	return s.locked(ctx, func() error { return s.rewrite(change) })
}

func (s *Store) locked(ctx context.Context, work func() error) error {
	arrived := time.Now()
	select {
	case s.queue <- struct{}{}:
		defer func() { <-s.queue }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.lockedOut.After(arrived) { // while it waited, the one ahead of it gave up
		return private.ErrLocked
	}
	unlock, err := private.Guard(ctx, s.Path())
	if errors.Is(err, private.ErrLocked) && ctx.Err() == nil {
		s.lockedOut = time.Now()
	}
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
	maps.DeleteFunc(s.unwritten, func(key Key, record Record) bool {
		written, ok := closings[key]
		return ok && written == record
	})
	return changeErr
}

func (s *Store) replay(r *records) map[Key]Record {
	s.mu.Lock()
	closings := maps.Clone(s.unwritten)
	s.mu.Unlock()
	for key, record := range closings {
		switch e, exists := r.Entries[key]; {
		case exists && e.Owner != self(): // someone else's by now
		case record.Reason != "":
			r.put(key, record, "", s.now())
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
		return turn.ErrStoreFull
	case private.IsFull(err):
		return turn.ErrStoreUnavailable.Saying("%s", turn.ErrDiskFull.Sentence).Offering(turn.Remedy{})
	case err != nil:
		return turn.ErrStoreUnavailable
	case reason == Running:
		return turn.ErrConcurrent
	default:
		return reason.Refusal()
	}
}
