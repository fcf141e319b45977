package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

const (
	// readWait is how long a client may take over its body.
	readWait = 30 * time.Second
	// maxWindow is the largest zstd window that HTTP allows (RFC 9659).
	maxWindow = 8 << 20
	// maxSpare is the largest buffer that is kept for reuse.
	maxSpare = 16 << 20
)

var errTooLarge = turn.ErrTooLarge.Saying(
	"The request body is over the limit of %d MiB, so send less at once.", wire.MaxBodyBytes>>20)

// A bodyPool reads bodies within one budget, and reuses their buffers from one
// step to the next. The collector empties it when the gateway is idle.
type bodyPool struct {
	budget
	spare     sync.Pool  // of *[]byte
	unpacking sync.Mutex // lets one decompressor exist at a time
}

// A body is a request's content, from its first byte until the backend is done.
type body struct {
	pool *bodyPool
	data buffer
}

// A buffer is bytes, and the share of the budget that pays for them.
type buffer struct {
	bytes []byte
	share *share
}

func (b *body) release() {
	b.data.share.release()
	if spare := b.data.bytes[:0]; cap(spare) <= maxSpare {
		b.pool.spare.Put(&spare)
	}
}

func (p *bodyPool) read(w http.ResponseWriter, r *http.Request) (*body, error) {
	if r.ContentLength > wire.MaxBodyBytes {
		return nil, errTooLarge
	}
	b := &body{pool: p, data: buffer{share: &share{budget: &p.budget}}}
	if err := b.receive(w, r); err != nil {
		b.release()
		return nil, readFailure(err)
	}
	return b, nil
}

func (b *body) receive(w http.ResponseWriter, r *http.Request) error {
	if err := b.data.share.take(connectionWeight(r.Header)); err != nil {
		return err
	}
	expected := int(r.ContentLength)
	// A small request must not pay for the buffer of a large one.
	if spare, ok := b.pool.spare.Get().(*[]byte); ok && cap(*spare) <= max(2*expected, 256<<10) && b.data.share.take(cap(*spare)) == nil {
		b.data.bytes = *spare
	}
	if err := b.data.fill(http.MaxBytesReader(w, r.Body, wire.MaxBodyBytes), expected); err != nil {
		return err
	}
	// Left in place, the deadline would pass for the client hanging up.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	if encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding != "" && encoding != "identity" {
		return b.unpack(encoding)
	}
	return nil
}

// unpack starts once the whole body is here, so a slow client never holds the
// lock.
func (b *body) unpack(encoding string) error {
	b.pool.unpacking.Lock()
	defer b.pool.unpacking.Unlock()
	packed := b.data.bytes
	source, err := decompress(encoding, bytes.NewReader(packed))
	if err != nil {
		return err
	}
	defer source.Close()
	defer b.data.share.give(cap(packed))
	b.data.bytes = nil
	return b.data.fill(source, -1)
}

// fill grows the buffer only as bytes really arrive, so that a client cannot
// take memory by promising a large body.
func (b *buffer) fill(source io.Reader, expected int) error {
	for {
		if len(b.bytes) == cap(b.bytes) {
			if err := b.grow(expected); err != nil {
				return err
			}
		}
		n, err := source.Read(b.bytes[len(b.bytes):cap(b.bytes)])
		b.bytes = b.bytes[:len(b.bytes)+n]
		switch {
		case len(b.bytes) > wire.MaxBodyBytes:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// grow pays for the new buffer before it allocates it.
func (b *buffer) grow(expected int) error {
	size := cap(b.bytes)
	room := max(4*size, 16<<10)
	if expected >= size { // with some to spare for the next step, which is longer
		room = min(room, expected+expected/8+512)
	}
	if room >= wire.MaxBodyBytes { // one byte more shows that a body is too long
		room = wire.MaxBodyBytes + 1
	}
	if err := b.share.take(room); err != nil {
		return err
	}
	b.bytes = append(make([]byte, 0, room), b.bytes...)
	b.share.give(size)
	return nil
}

func decompress(encoding string, source io.Reader) (io.ReadCloser, error) {
	switch encoding {
	case "gzip":
		return gzip.NewReader(source)
	case "zstd":
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return nil, turn.ErrInvalid.Saying("The request is not valid: Content-Encoding must be gzip or zstd, or left out.")
	}
}

func readFailure(err error) error {
	if f, ok := errors.AsType[*turn.Failure](err); ok {
		return f
	}
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case overLimit:
		return errTooLarge
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded):
		return turn.ErrTooLarge.Saying("The request's zstd window is over the limit of %d MiB, so compress it with a smaller one.", maxWindow>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return turn.ErrInvalid.Saying("The request is not valid: its body did not arrive within %s.", readWait)
	default:
		return turn.ErrInvalid.Saying("The request is not valid: its body is cut short, or does not match its Content-Encoding.")
	}
}

// refuseUnread answers at once, and then discards the body for a moment. Most
// clients read nothing until they have sent it all, and would otherwise see a
// broken pipe in place of the reason.
func (c call) refuseUnread(err error) {
	w, r := c.w, c.r
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	c.refuse(err)
	clear(r.Header) // no budget pays for them
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(2 * time.Second))
	_, _ = io.Copy(io.Discard, r.Body)
}
