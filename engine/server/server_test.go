package server

import (
	"context"
	"errors"
	"testing"
	"time"

	"gateway/engine/turn"
)

func TestWhoGetsIn(t *testing.T) {
	const host, token = "Host: 127.0.0.1:47650\r\n", "Authorization: Bearer key\r\n"
	serving(t, sayHello, func(s *site) {
		for headers, status := range map[string]int{
			admitted: 200,
			"Host: LocalHost:47650\r\nAuthorization: bearer key\r\n": 200,
			host:                                            401,
			host + "Authorization: Bearer\r\n":              401,
			host + "Authorization: Bearer keys\r\n":         401,
			host + "Authorization: Basic key\r\n":           401,
			token + "Host: rebound.test:47650\r\n":          403,
			token + "Host: 127.0.0.1:1\r\n":                 403,
			token + "Host: localhost\r\n":                   403,
			admitted + "Origin: http://127.0.0.1:47650\r\n": 403,
			admitted + "Origin:\r\n":                        403,
			host + "Origin: null\r\n":                       403,
		} {
			s.expect(posting(headers, plain), status, "")
			s.expect("GET /v1/models HTTP/1.1\r\n"+headers+"\r\n", status, "")
		}
	})
}

func TestRoutes(t *testing.T) {
	serving(t, sayHello, func(s *site) {
		s.expect("GET /v1/models?client_version=1 HTTP/1.1\r\n"+admitted+"\r\n", 200, `"slug":"grok/a"`)
		s.expect("GET /v1/responses HTTP/1.1\r\n"+admitted+"\r\n", 404, `"not_found"`)
		s.expect(posting(admitted, "{"), 400, `"invalid_json"`)
		s.expect(posting(admitted, `{"model":"m","input":"hi","generate":false}`), 200, `"output":[]`)
		for body, contentType := range map[string]string{plain: "application/json", streamed: "text/event-stream"} {
			header := s.expect(posting(admitted, body), 200, "hello")
			if header.Get("Content-Type") != contentType || header.Get("x-codex-primary-used-percent") != "40" {
				s.Errorf("%s: %v", body, header)
			}
		}
	})
}

func TestAFailureBeforeAnyContentGetsItsRealStatus(t *testing.T) {
	spent := turn.ErrAllowanceSpent
	spent.ResetsAt = time.Unix(1234, 0)
	for _, c := range []struct {
		err    error
		status int
		text   string
	}{
		{turn.ErrClosedIdle, 400, `"code":"session_continuity_unavailable","reason":"parked"`},
		{turn.ErrCapacity, 400, `{"error":{"message":"Every session`},
		{turn.ErrImage, 400, `"code":"image_unsupported"`},
		{turn.ErrUnknownModel, 400, `"code":"unknown_model"`},
		{turn.ErrUnknownEffort, 400, `"code":"unknown_effort"`},
		{turn.ErrContextFull, 400, `"code":"context_length_exceeded"`},
		{turn.ErrSignedOut.Saying("Sign in."), 401, `"code":"authentication"`},
		{turn.ErrRateLimited, 429, `"code":"rate_limit"`},
		{spent, 429, `"type":"usage_limit_reached","code":"usage_limit_reached","resets_at":1234`},
		{turn.ErrCLINoStart, 502, `"code":"cli_failed"`},
		{turn.ErrInvalidToolCall, 502, `"code":"invalid_tool_call"`},
		{turn.ErrInvalidStream, 502, `"code":"invalid_stream"`},
		{errors.New("provider text"), 502, `"message":"` + turn.ErrTemporary.Error() + `"`},
	} {
		serving(t, func(context.Context, *turn.Reply) error {
			<-time.After(statusWait - time.Millisecond)
			return c.err
		}, func(s *site) {
			s.expect(posting(admitted, streamed), c.status, c.text)
			s.expect(posting(admitted, plain), c.status, c.text)
		})
	}
}
