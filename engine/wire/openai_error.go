package wire

import (
	"cmp"
	"encoding/json/v2"
	"net/http"

	"gateway/engine/turn"
)

// An OpenAIError is a failure as both of OpenAI's APIs report it. The message comes first, for
// clients that show the body raw.
type OpenAIError struct {
	Message string    `json:"message"`
	Type    string    `json:"type"`
	Code    turn.Code `json:"code"`
	// OwnCode is set when Code had to be one of the client's.
	OwnCode         turn.Code   `json:"gateway_code,omitzero"`
	Reason          turn.Reason `json:"reason,omitzero"`
	ResetsAt        int64       `json:"resets_at,omitzero"`
	CarryOverTokens int         `json:"carryOverTokens,omitzero"`
	Param           Null        `json:"param"`
}

var errorTypes = map[int]string{
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusTooManyRequests: "rate_limit_error",
	http.StatusBadGateway:      "server_error",
}

// OpenAIErrorOf translates a failure.
func OpenAIErrorOf(f *turn.Failure) *OpenAIError {
	e := &OpenAIError{
		Message: f.Error(), Type: cmp.Or(errorTypes[f.Code.Status()], "invalid_request_error"),
		Code: f.Code, Reason: f.Reason, CarryOverTokens: f.CarryOverTokens,
	}
	if f.ClientCode != "" {
		e.Code, e.OwnCode = f.ClientCode, f.Code
	}
	if f.Code == turn.AllowanceSpent {
		e.Type = "usage_limit_reached"
	}
	if !f.ResetsAt.IsZero() {
		e.ResetsAt = f.ResetsAt.Unix()
	}
	return e
}

// OpenAI gives a format the error body of OpenAI's APIs.
type OpenAI struct{}

// ErrorBody words a failure.
func (OpenAI) ErrorBody(f *turn.Failure) []byte {
	body, _ := json.Marshal(struct { // our own types always encode
		Error *OpenAIError `json:"error"`
	}{OpenAIErrorOf(f)}, Lenient)
	return body
}
