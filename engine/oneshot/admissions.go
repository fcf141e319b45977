package oneshot

import (
	"container/list"
	"crypto/sha256"
	"sync"

	"gateway/engine/turn"
)

// maxAdmissions bounds the record. Past it the oldest entry goes, which can let
// one standalone request through again but never a history.
const maxAdmissions = 10_000

// Admissions remembers, for as long as the process runs, which conversations
// have had their one request.
type Admissions struct {
	mu      sync.Mutex // guards both
	entries map[admission]*list.Element
	order   list.List
}

// admission keeps purposes apart: Codex sends background requests under the id
// of a conversation that is still in use.
type admission struct {
	conversation [sha256.Size]byte
	purpose      turn.Purpose
}

func admissionOf(conversation string, purpose turn.Purpose) admission {
	return admission{sha256.Sum256([]byte(conversation)), purpose}
}

// Answered reports whether a conversation's own turn went this way.
func (a *Admissions) Answered(conversation string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.entries[admissionOf(conversation, turn.Ordinary)] != nil
}

func (a *Admissions) admit(req *turn.Request) (release func(), ok bool) {
	if req.Conversation == "" {
		return func() {}, true
	}
	key := admissionOf(req.Conversation, req.Purpose)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.entries[key] != nil {
		return nil, false
	}
	if a.entries == nil {
		a.entries = map[admission]*list.Element{}
	}
	if a.order.Len() == maxAdmissions {
		delete(a.entries, a.order.Remove(a.order.Front()).(admission))
	}
	element := a.order.PushBack(key)
	a.entries[key] = element
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.order.Remove(element)
		if a.entries[key] == element {
			delete(a.entries, key)
		}
	}, true
}
