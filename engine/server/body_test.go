package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

func compress(encoding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if encoding == "zstd" {
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestCompressedBodiesAreReadUnderTheSameLimit(t *testing.T) {
	for _, encoding := range []string{"gzip", "zstd"} {
		headers := admitted + "Content-Encoding: " + encoding + "\r\n"
		padding := compress(encoding, strings.Repeat(" ", 1<<20))
		body := compress(encoding, plain)
		serving(t, sayHello, func(s *site) {
			s.expect(posting(headers, body+padding), 200, "hello")
			s.expect(posting(headers, body+strings.Repeat(padding, 1024)), 400, "request_too_large")
			s.expect(posting(headers, body[:len(body)-5]), 400, "cut short")
			s.expect(posting(headers, plain), 400, "Content-Encoding")
		})
	}
	serving(t, sayHello, func(s *site) { s.expect(posting(admitted+"Content-Encoding: br\r\n", plain), 400, "gzip or zstd") })
}

const start = "POST /v1/responses HTTP/1.1\r\n" + admitted

func TestABodyThatPromisesTooMuchIsRefusedUnread(t *testing.T) {
	serving(t, sayHello, func(s *site) {
		s.expect(fmt.Sprintf("%sContent-Length: %d\r\n\r\n", start, wire.MaxBodyBytes+1), 400, "64 MiB")
		if s.elapsed() != 0 {
			s.Errorf("refused after %s", s.elapsed())
		}
	})
}

func TestABodyOfUnknownLengthMayReachTheLimitButNotPassIt(t *testing.T) {
	full := fmt.Sprintf("%sTransfer-Encoding: chunked\r\n\r\n%x\r\n", start, wire.MaxBodyBytes) + strings.Repeat("x", wire.MaxBodyBytes)
	serving(t, sayHello, func(s *site) {
		s.expect(full+"\r\n0\r\n\r\n", 400, "invalid_json")
		s.expect(full+"\r\n1\r\nx\r\n0\r\n\r\n", 400, "request_too_large")
	})
}

func TestBodiesHeldTogetherAreBounded(t *testing.T) {
	serving(t, sayHello, func(s *site) {
		s.server.bodies.held.Add(maxHeld)
		s.expect(posting(admitted, plain), 502, "in a moment")
		s.server.bodies.held.Add(-maxHeld)
		s.expect(posting(admitted, plain), 200, "hello")
	})
}

func TestAZstdWindowOverTheLimitIsRefused(t *testing.T) {
	const frame = "\x28\xb5\x2f\xfd\x00\x80\x01\x00\x00" // empty, with a window of 64 MiB
	serving(t, sayHello, func(s *site) { s.expect(posting(admitted+"Content-Encoding: zstd\r\n", frame), 400, "zstd window") })
}

func TestLargeRequestsLeaveRoomForSmallOnes(t *testing.T) {
	serving(t, sayHello, func(s *site) {
		s.server.bodies.held.Add(maxShare)
		defer s.server.bodies.held.Add(-maxShare)
		s.expect(posting(admitted, plain+strings.Repeat(" ", 10<<20)), 502, "in a moment")
		s.expect(posting(admitted, plain+strings.Repeat(" ", 2<<20)), 200, "hello")
	})
}

func TestSixteenLongConversationsAreHeldTogether(t *testing.T) {
	item := `{"role":"user","content":"` + strings.Repeat(`if err != nil { return a, b }\n`, 64) + `"}`
	request := posting(admitted, `{"model":"m","input":[`+strings.Repeat(item+",", 1100)+item+`]}`)
	think := func(ctx context.Context, reply *turn.Reply) error {
		time.Sleep(5 * time.Minute)
		return sayHello(ctx, reply)
	}
	serving(t, think, func(s *site) {
		var conns []net.Conn
		for range 16 {
			conns = append(conns, s.send(request))
		}
		for _, conn := range conns {
			if a := s.await(conn); a.status != 200 {
				s.Errorf("got %d", a.status)
			}
			conn.Close()
		}
	})
}

func TestTheOldestSilentConnectionMakesWayForANewOne(t *testing.T) {
	serving(t, sayHello, func(s *site) {
		oldest := s.send("")
		for range maxWaiting - 1 {
			s.send("")
		}
		s.expect(posting(admitted, plain), 200, "hello")
		if _, err := oldest.Read(make([]byte, 1)); err == nil || s.elapsed() != 0 {
			s.Errorf("got %v after %s", err, s.elapsed())
		}
	})
}

func TestAClientThatNeverFinishesIsDroppedAndHoldsNobodyUp(t *testing.T) {
	const unfinished = "Content-Length: 100\r\n\r\n{"
	for request, says := range map[string]string{
		start:              "",
		start + unfinished: "did not arrive",
		"POST /v1/responses HTTP/1.1\r\nHost: 127.0.0.1:47650\r\n" + unfinished: "invalid_token",
		"GET /v1/models HTTP/1.1\r\n" + admitted + unfinished:                   "grok/a",
	} {
		serving(t, sayHello, func(s *site) {
			conn := s.send(request)
			s.expect(posting(admitted, plain), 200, "hello")
			if s.elapsed() != 0 {
				s.Errorf("another client waited %s", s.elapsed())
			}
			if got, _ := io.ReadAll(conn); !strings.Contains(string(got), says) || s.elapsed() > 2*readWait {
				s.Errorf("%q: %.200q after %s", request, got, s.elapsed())
			}
		})
	}
}
