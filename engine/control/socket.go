package control

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"gateway/engine/plumbing/private"
)

// Errors that tell a caller whether a gateway is there.
var (
	ErrRunning    = errors.New("a gateway is already running with these settings")
	ErrNotRunning = errors.New("the gateway is not running; start the app, or run `gateway serve`")
)

// A Socket is the path of one gateway's control channel. It is a Gateway.
type Socket string

// SocketFor names the socket after the settings file, so that it can be found
// even when that file is broken. It lies under /tmp because a socket's path may
// be only about 100 bytes, and because Finder and a terminal must agree on it.
func SocketFor(settingsPath string) Socket {
	sum := sha256.Sum256([]byte(private.Resolve(settingsPath)))
	return Socket(fmt.Sprintf("/tmp/grok-gateway-%d/%x.sock", os.Getuid(), sum[:8]))
}

// checkFolder makes sure that nobody else made the folder, or can enter it.
func (s Socket) checkFolder() error {
	dir := filepath.Dir(string(s))
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s must be a folder of your own with mode 0700; remove it and try again", dir)
	}
	return nil
}

// Each connection carries one request, and then one answer or a stream of them.
type request struct {
	Op string         `json:"op"`
	In jsontext.Value `json:"in,omitzero"`
}

type answer struct {
	Out   jsontext.Value `json:"out,omitzero"`
	Error string         `json:"error,omitzero"`
}

const watchOp = "watch"

// Serve answers for a hub until stop is called. It returns ErrRunning when
// another process has the socket.
func (s Socket) Serve(h *Hub) (stop func(), err error) {
	if err := os.Mkdir(filepath.Dir(string(s)), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if err := s.checkFolder(); err != nil {
		return nil, err
	}
	listener, err := s.listen()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil { // out of descriptors, perhaps
				time.Sleep(100 * time.Millisecond)
				continue
			}
			serving.Go(func() { h.serve(ctx, conn) })
		}
	})
	return func() {
		_ = listener.Close()
		cancel()
		serving.Wait()
	}, nil
}

// listen replaces a socket that a dead gateway left, but never a live one.
func (s Socket) listen() (net.Listener, error) {
	ctx := context.Background()
	unlock, err := private.Lock(ctx, filepath.Join(filepath.Dir(string(s)), "lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if conn, err := s.dial(ctx); err == nil {
		_ = conn.Close()
		return nil, ErrRunning
	}
	_ = os.Remove(string(s))
	return new(net.ListenConfig).Listen(ctx, "unix", string(s))
}

func (h *Hub) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var req request
	if json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(conn, 1<<20)), &req) != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		hangUp()
	}()
	send := func(out jsontext.Value, err error) {
		a := answer{Out: out}
		if err != nil {
			a = answer{Error: err.Error()}
		}
		if json.MarshalWrite(conn, a, lenient) != nil {
			hangUp()
		}
	}
	if req.Op == watchOp {
		_ = h.Watch(ctx, func(status Status) { send(json.Marshal(status, lenient)) })
	} else {
		send(h.call(ctx, req.Op, req.In))
	}
}

func (s Socket) dial(ctx context.Context) (net.Conn, error) {
	if err := s.checkFolder(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", string(s))
	if err != nil {
		return nil, ErrNotRunning
	}
	return conn, nil
}

// Running reports whether a gateway answers on the socket.
func (s Socket) Running(ctx context.Context) bool {
	conn, err := s.dial(ctx)
	return err == nil && conn.Close() == nil
}

// exchange sends a request and passes on each answer while take wants more.
func (s Socket) exchange(ctx context.Context, req request, take func(jsontext.Value) (more bool)) error {
	conn, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = json.MarshalWrite(conn, req)
	for decoder := jsontext.NewDecoder(conn); err == nil; {
		var a answer
		err = json.UnmarshalDecode(decoder, &a)
		if a.Error != "" {
			return errors.New(a.Error)
		} else if err == nil && !take(a.Out) {
			return nil
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return ErrNotRunning
}

func (s Socket) call(ctx context.Context, op string, in jsontext.Value) (out jsontext.Value, err error) {
	err = s.exchange(ctx, request{op, in}, func(raw jsontext.Value) bool { out = raw; return false })
	return out, err
}

// Watch implements Gateway.
func (s Socket) Watch(ctx context.Context, show func(Status)) error {
	var unreadable error
	err := s.exchange(ctx, request{Op: watchOp}, func(raw jsontext.Value) bool {
		var status Status
		unreadable = json.Unmarshal(raw, &status)
		if unreadable == nil {
			status.keepCountdowns(time.Now())
			show(status)
		}
		return unreadable == nil
	})
	return errors.Join(err, unreadable)
}
