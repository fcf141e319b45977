package server

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

// maxWaiting is many times the connections that real clients keep open.
const maxWaiting = 512

// A lobby bounds the connections that are idle or still sending headers. When
// it is full the oldest is closed, so silent clients cannot lock others out.
type lobby struct {
	mu      sync.Mutex // guards waiting
	waiting []net.Conn // oldest first
}

func (l *lobby) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(c net.Conn) bool { return c == conn })
	if state == http.StateNew || state == http.StateIdle {
		l.waiting = append(l.waiting, conn)
	}
	if len(l.waiting) > maxWaiting {
		_ = l.waiting[0].Close()
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
}
