package responses

import (
	"net/http"

	"github.com/go-json-experiment/json"

	"gateway/engine/turn"
)

// errorBody has the message first, because Codex shows a 400's body raw.
type errorBody struct {
	Message string    `json:"message"`
	Type    string    `json:"type"`
	Code    turn.Code `json:"code"`
	// OwnCode is set when Code had to be one of the client's.
	OwnCode  turn.Code   `json:"gateway_code,omitzero"`
	Reason   turn.Reason `json:"reason,omitzero"`
	ResetsAt int64       `json:"resets_at,omitzero"`
}

// classify gives a failure's HTTP status and error type. Codex never retries
// a 400, so everything that a retry cannot mend is one.
func classify(code turn.Code) (int, string) {
	switch code {
	case turn.SignedOut, turn.BadToken:
		return http.StatusUnauthorized, "authentication_error"
	case turn.Forbidden:
		return http.StatusForbidden, "permission_error"
	case turn.NotFound:
		return http.StatusNotFound, "invalid_request_error"
	case turn.RateLimited:
		return http.StatusTooManyRequests, "rate_limit_error"
	case turn.AllowanceSpent:
		return http.StatusTooManyRequests, "usage_limit_reached"
	case turn.CLIFailed, turn.Temporary, turn.InvalidToolCall, turn.InvalidStream:
		return http.StatusBadGateway, "server_error"
	default:
		return http.StatusBadRequest, "invalid_request_error"
	}
}

// IsCodex reports whether Codex itself sent a request.
func IsCodex(header http.Header) bool {
	return header.Get("originator") != "" && header.Get("x-codex-turn-metadata") != ""
}

func errorBodyOf(f *turn.Failure, codex bool) *errorBody {
	status, kind := classify(f.Code)
	body := &errorBody{Message: f.Message, Type: kind, Code: f.Code, Reason: f.Reason}
	if codex && status == http.StatusBadRequest && f.Code != turn.ContextFull {
		// With any other code Codex shows raw JSON, and in a stream it retries.
		body.Code, body.OwnCode = "invalid_prompt", f.Code
	}
	if !f.ResetsAt.IsZero() {
		body.ResetsAt = f.ResetsAt.Unix()
	}
	return body
}

// Failure returns the HTTP status and body that report f.
func Failure(f *turn.Failure, codex bool) (int, []byte) {
	status, _ := classify(f.Code)
	body, _ := json.Marshal(struct { // our own types always encode
		Error *errorBody `json:"error"`
	}{errorBodyOf(f, codex)}, lenient)
	return status, body
}
