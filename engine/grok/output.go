package grok

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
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
	// The reader owns these.
	opened time.Time // when the current window began
	chunks int       // counted in it
	behind bool      // the last read did not empty the pipe

	mu      sync.Mutex // guards changes to file, which only the reader makes
	file    *os.File
	settled bool // file has a deadline or is closed, and must stay as it is
}

func (o *output) Read(b []byte) (int, error) {
	switch left := burstWindow - time.Since(o.opened); {
	case o.behind:
	case left > 0 && o.chunks >= burstChunks:
		o.rest(left)
		fallthrough
	case left <= 0:
		o.opened, o.chunks = time.Now(), 0
	}
	n, err := o.file.Read(b)
	o.behind = n == len(b)
	return n, err
}

// rest sleeps with the pipe out of Go's poller, which would otherwise wake for
// every line whether or not anyone is reading. A plain sleep costs twice the CPU in
// BenchmarkDelta.
func (o *output) rest(d time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	spare := -1
	if raw, err := o.file.SyscallConn(); err == nil && !o.settled {
		_ = raw.Control(func(fd uintptr) { spare, _ = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	}
	if spare < 0 {
		return
	}
	_ = o.file.Close()
	time.Sleep(d)
	o.file = os.NewFile(uintptr(spare), "output")
}

// drain leaves a moment to read what an exited CLI wrote. A descendant that
// left its group could otherwise hold the pipe open for ever.
func (o *output) drain() {
	o.windDown(func() { _ = o.file.SetReadDeadline(time.Now().Add(time.Second)) })
}

func (o *output) close() { o.windDown(func() { _ = o.file.Close() }) }

func (o *output) windDown(last func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.settled = true
	last()
}
