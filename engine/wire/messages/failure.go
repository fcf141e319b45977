package messages

import (
	"bytes"
	"cmp"
	"net/http"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

type errorBody struct {
	Type  string `json:"type"`
	Error struct {
		Type            string       `json:"type"`
		Message         string       `json:"message"`
		Code            turn.Code    `json:"code"`
		Reason          turn.Reason  `json:"reason,omitzero"`
		CarryOverTokens int          `json:"carryOverTokens,omitzero"`
		Details         errorDetails `json:"details,omitzero"`
	} `json:"error"`
	RequestID wire.Null `json:"request_id"`
}

type errorDetails struct {
	Code string `json:"error_code"`
}

var errorTypes = map[int]string{
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusNotFound:        "not_found_error",
	http.StatusTooManyRequests: "rate_limit_error",
	http.StatusBadGateway:      "api_error",
}

func errorOf(f *turn.Failure) errorBody {
	body := errorBody{Type: "error"}
	e := &body.Error
	e.Type, e.Message = cmp.Or(errorTypes[f.Code.Status()], "invalid_request_error"), f.Error()
	e.Code, e.Reason, e.CarryOverTokens = f.Code, f.Reason, f.CarryOverTokens
	if f.Is(turn.ErrThread) { // at which Anthropic's SDK goes back to whole histories
		e.Details.Code = "thread_unsupported_request"
	}
	return body
}

// ErrorBody words a failure.
func (Format) ErrorBody(f *turn.Failure) []byte {
	var body bytes.Buffer
	wire.Marshal(&body, errorOf(f))
	return body.Bytes()
}
