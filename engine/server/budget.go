package server

import (
	"bytes"
	"net/http"
	"sync/atomic"
	"unicode/utf8"

	"gateway/engine/turn"
)

const (
	// maxHeld bounds the memory of all requests together.
	maxHeld = 272 << 20
	// maxShare bounds one request's. It is enough for the largest body.
	maxShare = 224 << 20
)

var (
	errTooHeavy = turn.ErrTooLarge.Saying(
		"The request would take more than %d MiB of memory to read, so send less at once.", maxShare>>20)
)

// A budget counts the bytes that requests have allocated, or are about to.
type budget struct{ held atomic.Int64 }

// ceiling is how full a share of this size may leave the budget. Large requests
// stop short, so that they cannot crowd out smaller ones.
func ceiling(size int) int64 {
	switch {
	case size <= 2<<20:
		return maxHeld
	case size <= 16<<20:
		return maxHeld - 16<<20
	default:
		return maxShare
	}
}

// A share is one request's part of the budget.
type share struct {
	budget *budget
	size   int
}

// take refuses and never waits, because requests that each held a part and
// waited for more would block one another.
func (s *share) take(n int) error {
	if s.size+n > maxShare {
		return errTooHeavy
	}
	s.size += n
	if s.budget.held.Add(int64(n)) > ceiling(s.size) {
		s.give(n)
		return turn.ErrMemoryFull
	}
	return nil
}

func (s *share) give(n int) {
	s.size -= n
	s.budget.held.Add(-int64(n))
}

func (s *share) release() { s.give(s.size) }

// connectionWeight is what a request costs apart from its body: goroutines,
// network buffers and headers.
func connectionWeight(header http.Header) int {
	weight := 64 << 10
	for name, values := range header {
		for _, value := range values {
			weight += len(name) + len(value) + 96
		}
	}
	return weight
}

// decodedWeight estimates what decoding a body will allocate. Text is copied
// about twice, a byte that is not UTF-8 becomes three, and the smallest object
// becomes a struct.
func decodedWeight(body []byte) int {
	text := 2 * len(body)
	if !utf8.Valid(body) {
		text *= 3
	}
	return max(text, 96*bytes.Count(body, []byte("{")))
}
