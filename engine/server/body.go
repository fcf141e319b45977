package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

const (
	// readWait is how long a client may take over its body.
	readWait = 30 * time.Second
	// maxHeld bounds the bodies in memory together. Sixteen sessions with full
	// contexts take a fraction of it.
	maxHeld = 4 * responses.MaxBodyBytes
)

var (
	errTooLarge = turn.Failf(turn.TooLarge,
		"The request body is over the limit of %d MiB, so start a new conversation.", responses.MaxBodyBytes>>20)
	errBusy = turn.Failf(turn.Temporary,
		"The gateway is already holding %d MiB of requests, so send this one again in a moment.", maxHeld>>20)
)

// A bodyPool reuses buffers from one step to the next. The collector empties it
// when the gateway is idle.
type bodyPool struct {
	spare sync.Pool
	held  atomic.Int64
}

func newBodyPool() *bodyPool {
	p := new(bodyPool)
	p.spare.New = func() any { return &body{pool: p} }
	return p
}

type body struct {
	pool *bodyPool
	data []byte
}

func (b *body) release() {
	b.pool.held.Add(-int64(len(b.data)))
	b.data = b.data[:0]
	b.pool.spare.Put(b)
}

func (p *bodyPool) read(w http.ResponseWriter, r *http.Request) (*body, error) {
	if r.ContentLength > responses.MaxBodyBytes {
		return nil, errTooLarge
	}
	b := p.spare.Get().(*body)
	source, err := decompress(r.Header.Get("Content-Encoding"), http.MaxBytesReader(w, r.Body, responses.MaxBodyBytes))
	if err == nil {
		err = b.fill(source, int(r.ContentLength))
		_ = source.Close()
	}
	if err != nil {
		b.release()
		return nil, readFailure(err)
	}
	// Left in place, the deadline would pass for the client hanging up.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	return b, nil
}

// fill grows the buffer only as bytes really arrive, so that a client cannot
// take memory by promising a large body.
func (b *body) fill(source io.Reader, expected int) error {
	for {
		if size := len(b.data); size == cap(b.data) {
			room := max(4*size, 64<<10)
			if expected >= size { // with some to spare for the next step, which is longer
				room = min(max(room, 1<<20), expected+expected/8+512)
			}
			b.data = append(make([]byte, 0, min(room, responses.MaxBodyBytes+1)), b.data...)
		}
		n, err := source.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch held := b.pool.held.Add(int64(n)); {
		case len(b.data) > responses.MaxBodyBytes:
			return errTooLarge
		case held > maxHeld:
			return errBusy
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func decompress(encoding string, source io.Reader) (io.ReadCloser, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return io.NopCloser(source), nil
	case "gzip":
		return gzip.NewReader(source)
	case "zstd":
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(responses.MaxBodyBytes))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return nil, turn.Failf(turn.InvalidRequest, "The request is not valid: Content-Encoding must be gzip or zstd, or left out.")
	}
}

func readFailure(err error) error {
	if f, ok := errors.AsType[*turn.Failure](err); ok {
		return f
	}
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case overLimit, errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded):
		return errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return turn.Failf(turn.InvalidRequest, "The request is not valid: its body did not arrive within %s.", readWait)
	default:
		return turn.Failf(turn.InvalidRequest, "The request is not valid: its body is cut short, or does not match its Content-Encoding.")
	}
}

// refuseUnread answers at once, and then discards the body for a moment. Most
// clients read nothing until they have sent it all, and would otherwise see a
// broken pipe in place of the reason.
func refuseUnread(w http.ResponseWriter, r *http.Request, err error) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	writeFailure(w, err)
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(2 * time.Second))
	_, _ = io.Copy(io.Discard, r.Body)
}
