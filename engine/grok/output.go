package grok

import (
	"os"
	"time"
)

// A burst is burstChunks chunks of text within burstWindow, which is far faster
// than anyone reads.
const (
	burstChunks = 8
	burstWindow = 10 * time.Millisecond
)

// An output is the pipe from a CLI. While text comes in a burst it is read once
// in each window, because waking for a chunk costs several times what handling
// it does. At any lower rate it never waits.
type output struct {
	*os.File
	opened time.Time // when the current window began
	chunks int       // counted in it
	behind bool      // the last read did not empty the pipe
}

func (o *output) Read(b []byte) (int, error) {
	switch left := burstWindow - time.Since(o.opened); {
	case o.behind:
	case left > 0 && o.chunks >= burstChunks:
		time.Sleep(left)
		fallthrough
	case left <= 0:
		o.opened, o.chunks = time.Now(), 0
	}
	n, err := o.File.Read(b)
	o.behind = n == len(b)
	return n, err
}
