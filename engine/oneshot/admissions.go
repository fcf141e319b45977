package oneshot

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/turn"
)

// maxAdmissions bounds the record. Past it the oldest entry goes, which can let
// one standalone request through again but never a history.
const maxAdmissions = 10_000

// Admissions remembers, for as long as the process runs, which conversations
// have had their one request.
type Admissions struct {
	entries *lru.Cache[admission, struct{}]
}

func newAdmissions() *Admissions {
	entries, _ := lru.New[admission, struct{}](maxAdmissions) // the size is valid
	return &Admissions{entries}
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
	return a.entries.Contains(admissionOf(conversation, turn.Ordinary))
}

func (a *Admissions) admit(req *turn.Request) (release func(), ok bool) {
	if req.Conversation == "" {
		return func() {}, true
	}
	key := admissionOf(req.Conversation, req.Purpose)
	repeated, _ := a.entries.ContainsOrAdd(key, struct{}{})
	return func() { a.entries.Remove(key) }, !repeated
}
