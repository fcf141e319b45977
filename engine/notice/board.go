// Package notice keeps the recent things that a person may want to know.
package notice

import (
	"slices"
	"sync"
	"time"

	"gateway/engine/control"
	"gateway/engine/turn"
)

const (
	maxNotices = 20
	// repeatWindow is how long the same trouble counts as one notice, and so
	// makes one notification.
	repeatWindow = 30 * time.Minute
)

// A Board holds the recent notices, newest first.
type Board struct {
	// Changed is called when the list changes, and Posted with each notice. Neither may block.
	Changed func()
	Posted  func(control.Notice)

	mu      sync.Mutex // guards both
	notices []control.Notice
	seq     int
}

// Post adds a notice, or counts it as a repeat.
func (b *Board) Post(n control.Notice) {
	defer b.Changed()
	b.Posted(n)
	b.mu.Lock()
	defer b.mu.Unlock()
	n.At, n.Count = time.Now(), 1
	i := slices.IndexFunc(b.notices, func(old control.Notice) bool {
		// Trouble with the account is the same trouble in every project.
		sameSubject := old.Conversation == n.Conversation && (old.Project == n.Project || n.Notify)
		signedInSince := old.Resolved && old.Code == control.NoticeCode(turn.SignedOut)
		return old.Code == n.Code && old.Cause == n.Cause && old.Remedy == n.Remedy && old.Provider == n.Provider && old.Severity == n.Severity && sameSubject &&
			n.At.Sub(old.At) < repeatWindow && !signedInSince
	})
	if i >= 0 {
		n.Seq, n.Count = b.notices[i].Seq, b.notices[i].Count+1
		b.notices = slices.Delete(b.notices, i, i+1)
	} else {
		b.seq++
		n.Seq = b.seq
	}
	b.notices = slices.Insert(b.notices[:min(len(b.notices), maxNotices-1)], 0, n)
}

// Resolve marks some of a provider's troubles as past.
func (b *Board) Resolve(provider string, passed func(control.Notice) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, n := range b.notices {
		if n.Provider == provider && !n.Resolved && passed(n) {
			b.notices[i].Resolved = true
			b.Changed()
		}
	}
}

// List returns the notices, newest first.
func (b *Board) List() []control.Notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.notices)
}
