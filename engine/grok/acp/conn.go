// Package acp is a strict JSON-RPC connection over lines of text.
//
// The ACP and MCP SDKs would not do here: they skip frames that are not
// objects, accept members of the wrong type and quote raw frames in their
// errors, where we must end the connection and say nothing of its content.
// They serve as independent peers in the tests.
package acp

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"strconv"
	"sync"
)

// ErrClosed reports that the peer has gone.
var ErrClosed = errors.New("the connection is closed")

// A Handler takes a frame, on the goroutine that runs Serve. An error ends the
// connection.
type Handler func(Frame) error

// A Conn sends requests and matches their responses.
type Conn struct {
	done chan struct{}
	err  error // why it ended; set before done closes

	writing sync.Mutex // guards w
	w       io.Writer

	mu      sync.Mutex // guards lastID and waiting
	lastID  int
	waiting map[string]Handler
}

// NewConn returns a connection that writes to w. Serve does the reading.
func NewConn(w io.Writer) *Conn {
	return &Conn{w: w, done: make(chan struct{}), waiting: map[string]Handler{}}
}

// Serve reads frames until the first error, and returns it. Requests and
// notifications go to handle, in order.
func (c *Conn) Serve(r io.Reader, handle Handler) error {
	defer close(c.done)
	for line, err := range Lines(r) {
		if err == nil {
			err = c.dispatch(line, handle)
		} else if !errors.Is(err, ErrInvalidStream) {
			err = ErrClosed
		}
		if err != nil {
			c.err = err
			break
		}
	}
	return c.err
}

func (c *Conn) dispatch(line []byte, handle Handler) error {
	frame, err := Parse(line)
	if err != nil {
		return err
	}
	if frame.Method != "" {
		return handle(frame)
	}
	c.mu.Lock()
	answered := c.waiting[string(frame.ID)]
	delete(c.waiting, string(frame.ID))
	c.mu.Unlock()
	if answered == nil {
		return nil
	}
	return answered(frame)
}

// Start sends a request. Its response goes to answered, in order with the
// frames around it.
func (c *Conn) Start(method string, params any, answered Handler) error {
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.waiting[id] = answered
	c.mu.Unlock()
	return c.send(jsontext.Value(id), method, params)
}

// Call sends a request and decodes its result, unless result is nil. The peer's
// refusal comes back as an *Error.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	answer := make(chan Frame, 1)
	if err := c.Start(method, params, func(f Frame) error { answer <- f; return nil }); err != nil {
		return err
	}
	var frame Frame
	select {
	case frame = <-answer:
	case <-ctx.Done():
		return ctx.Err()
	case <-c.done:
		if len(answer) == 0 {
			return c.err
		}
		frame = <-answer
	}
	switch {
	case frame.Error != nil:
		return frame.Error
	case result == nil:
		return nil
	default:
		return Decode(frame.Result, result)
	}
}

// Notify sends a notification.
func (c *Conn) Notify(method string, params any) error { return c.send(nil, method, params) }

// Respond answers the peer's request with a result or an *Error.
func (c *Conn) Respond(id jsontext.Value, result any) error { return c.send(id, "", result) }

func (c *Conn) send(id jsontext.Value, method string, body any) error {
	line, err := Encode(id, method, body)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.w.Write(line); err != nil {
		return ErrClosed
	}
	return nil
}
