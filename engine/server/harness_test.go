package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/client"
	"gateway/engine/client/codex"
	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/responses"
)

const (
	streamed = `{"model":"m","input":"hi","stream":true}`
	plain    = `{"model":"m","input":"hi"}`
	// admitted are the headers of a caller who gets in.
	admitted = "Host: 127.0.0.1:47650\r\nAuthorization: Bearer key\r\n"
)

type backend func(context.Context, *turn.Reply) error

func (backend) Catalog(context.Context) []byte  { return codex.Catalog([]turn.Model{{Name: "grok/a"}}) }
func (backend) Allowance(string) turn.Allowance { return turn.Allowance{UsedPercent: new(40.0)} }
func (backend) Model(_ context.Context, name string) []byte {
	return map[string][]byte{"grok/a": []byte(`{"id":"grok/a"}`)}[name]
}
func (b backend) Respond(ctx context.Context, _ *turn.Request, reply *turn.Reply) error {
	return b(ctx, reply)
}

func sayHello(_ context.Context, reply *turn.Reply) error {
	reply.Say(turn.Assistant, "hello")
	reply.Finish(turn.StopEndTurn, nil)
	return nil
}

// A site is a server on connections in memory, which lets a fake clock drive
// its timers and deadlines.
type site struct {
	*testing.T
	server *Server
	conns  chan net.Conn
	opened time.Time
}

func (s *site) Accept() (net.Conn, error) {
	if conn, ok := <-s.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (s *site) Close() error   { close(s.conns); return nil }
func (s *site) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 47650} }

// serving also checks that no request's memory is still held afterwards.
func serving(t *testing.T, respond backend, test func(*site)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &site{T: t, conns: make(chan net.Conn), opened: time.Now()}
		s.server = Start(s, "key", Routes{
			Formats: map[string]wire.Format{"/v1/responses": responses.NewFormat()}, Fallback: responses.Format{}, Dialects: []client.Dialect{codex.Dialect},
		}, respond)
		t.Cleanup(func() {
			s.server.Shutdown(context.Background())
			synctest.Wait()
			if held := s.server.bodies.held.Load(); held != 0 {
				t.Errorf("%d bytes are still held", held)
			}
		})
		test(s)
	})
}

func (s *site) elapsed() time.Duration { return time.Since(s.opened) }

func (s *site) send(request string) net.Conn {
	ours, theirs := net.Pipe()
	s.conns <- theirs
	s.Cleanup(func() { ours.Close() })
	go func() { _, _ = io.Copy(ours, strings.NewReader(request)) }()
	return ours
}

func posting(headers, body string) string {
	return fmt.Sprintf("POST /v1/responses HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

// An answer is a response whose status line has arrived.
type answer struct {
	status int
	header http.Header
	body   *bufio.Reader
}

func (s *site) await(conn net.Conn) answer {
	s.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed instead
	if err != nil {
		s.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, bufio.NewReader(resp.Body)}
}

// until returns the next line with a prefix, or "" at the end of the body.
func (a answer) until(prefix string) string {
	for {
		if line, err := a.body.ReadString('\n'); err != nil {
			return ""
		} else if strings.HasPrefix(line, prefix) {
			return line
		}
	}
}

func (s *site) expect(request string, status int, text string) http.Header {
	s.Helper()
	a := s.await(s.send(request))
	if body, err := io.ReadAll(a.body); err != nil || a.status != status || !strings.Contains(string(body), text) {
		s.Errorf("%.160q\ngot %d %.300s (%v)\nwant %d with %s", request, a.status, body, err, status, text)
	}
	return a.header
}
