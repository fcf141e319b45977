package server

import (
	"context"
	"errors"
	"strings"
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
		s.expect("GET /v1/models/grok%2Fa HTTP/1.1\r\n"+admitted+"\r\n", 200, `{"id":"grok/a"}`)
		s.expect("GET /models/grok/a HTTP/1.1\r\n"+admitted+"\r\n", 200, `{"id":"grok/a"}`)
		s.expect("GET /v1/models/other HTTP/1.1\r\n"+admitted+"\r\n", 404, "does not offer that model")
		s.expect(strings.Replace(posting(admitted, plain), "/v1", "", 1), 200, "hello")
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

// fromCodex are the headers of Codex itself.
const fromCodex = admitted + "originator: codex\r\nx-codex-turn-metadata: {}\r\n"

func TestOnlyAKnownClientIsToldOfItsCommands(t *testing.T) {
	for failure, hint := range map[*turn.Failure]string{
		turn.ErrUnknownModel: " (/model).", turn.ErrModelWithheld: " (/model).", turn.ErrContextFull: " (/compact).", turn.ErrRejected: ".",
	} {
		serving(t, func(context.Context, *turn.Reply) error { return failure }, func(s *site) {
			s.expect(posting(admitted, plain), 400, failure.Sentence+`"`)
			s.expect(posting(fromCodex, plain), 400, strings.TrimSuffix(failure.Sentence, ".")+hint+`"`)
		})
	}
}

func TestAKnownClientIsSparedRefusalsAndEchoes(t *testing.T) {
	const odd, instructed = `{"model":"m","input":"hi","background":true}`, `{"model":"m","input":"hi","instructions":"rules"}`
	serving(t, sayHello, func(s *site) {
		s.expect(posting(admitted, odd), 400, "does not support background")
		s.expect(posting(fromCodex, odd), 200, "hello")
		s.expect(posting(admitted, instructed), 200, `"instructions":"rules"`)
		s.expect(posting(fromCodex, instructed), 200, `"instructions":null`)
	})
}

func TestAFilteredReplyFailsForAClientThatWouldRetryIt(t *testing.T) {
	serving(t, func(_ context.Context, reply *turn.Reply) error {
		reply.Say(turn.Assistant, "Well")
		reply.Finish(turn.StopRefusal, nil)
		return nil
	}, func(s *site) {
		s.expect(posting(admitted, streamed), 200, `"reason":"content_filter"`)
		s.expect(posting(fromCodex, streamed), 200, `"code":"invalid_prompt","gateway_code":"provider_rejected"`)
	})
}
