package acp

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
)

// MaxFrameBytes bounds one line from the peer.
const MaxFrameBytes = 64 << 20

// ErrInvalidStream reports a frame of the wrong shape or size. It never quotes
// the frame.
var ErrInvalidStream = errors.New("invalid_stream")

// The JSON-RPC error codes that we send or look for.
const (
	InvalidRequest = -32600
	MethodNotFound = -32601
	InvalidParams  = -32602
)

// A Frame is a request (ID and Method), a notification (Method alone) or a
// response (ID with Result or Error).
type Frame struct {
	ID     jsontext.Value
	Method string
	Params jsontext.Value
	Result jsontext.Value
	Error  *Error
}

// Error is the peer's answer to a request that failed.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

// Error leaves out the peer's words, so that they cannot end up in a log.
func (e *Error) Error() string { return fmt.Sprintf("JSON-RPC error %d", e.Code) }

// Decode unmarshals a part of a frame, with any mismatch as ErrInvalidStream.
func Decode(data []byte, into any) error {
	if json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return ErrInvalidStream
	}
	return nil
}

type rawFrame struct {
	ID     jsontext.Value `json:"id"`
	Method jsontext.Value `json:"method"`
	Params jsontext.Value `json:"params"`
	Result jsontext.Value `json:"result"`
	Error  jsontext.Value `json:"error"`
}

func (f rawFrame) wellTyped() bool {
	return (absentOr(f.ID, '0') || absentOr(f.ID, '"')) && absentOr(f.Method, '"') &&
		absentOr(f.Params, '{') && absentOr(f.Result, '{') && absentOr(f.Error, '{')
}

// Parse checks the type of every member of a frame. Nothing is coerced: a
// member that is null has the wrong type.
func Parse(line []byte) (Frame, error) {
	var raw rawFrame
	if Decode(line, &raw) != nil || !raw.wellTyped() {
		return Frame{}, ErrInvalidStream
	}
	f := Frame{ID: raw.ID, Params: raw.Params, Result: raw.Result}
	isCall := raw.Method != nil && raw.Result == nil && raw.Error == nil
	isResponse := raw.Method == nil && raw.ID != nil && (raw.Result == nil) != (raw.Error == nil)
	switch {
	case isCall && Decode(raw.Method, &f.Method) == nil && f.Method != "":
		return f, nil
	case isResponse:
		var err error
		f.Error, err = parseError(raw.Error)
		return f, err
	default:
		return Frame{}, ErrInvalidStream
	}
}

func absentOr(v jsontext.Value, kind jsontext.Kind) bool { return v == nil || v.Kind() == kind }

func parseError(raw jsontext.Value) (*Error, error) {
	if raw == nil {
		return nil, nil
	}
	var e struct {
		Code    *float64       `json:"code"`
		Message *string        `json:"message"`
		Data    jsontext.Value `json:"data"`
	}
	if Decode(raw, &e) != nil || e.Code == nil || e.Message == nil {
		return nil, ErrInvalidStream
	}
	return &Error{Code: int(*e.Code), Message: *e.Message, Data: e.Data}, nil
}

// Encode writes a frame as one line. Body is the params of a request or
// notification, or else the result or *Error of a response.
func Encode(id jsontext.Value, method string, body any) ([]byte, error) {
	frame := struct {
		Version string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id,omitzero"`
		Method  string         `json:"method,omitzero"`
		Params  any            `json:"params,omitzero"`
		Result  any            `json:"result,omitzero"`
		Error   *Error         `json:"error,omitzero"`
	}{Version: "2.0", ID: id, Method: method}
	if failure, ok := body.(*Error); ok {
		frame.Error = failure
	} else if method != "" {
		frame.Params = body
	} else {
		frame.Result = body
	}
	line, err := json.Marshal(frame, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return append(line, '\n'), err
}

// Lines yields each line of r that is not blank; a line is valid until the
// next one. It ends with an error: io.EOF, or ErrInvalidStream for a line past
// MaxFrameBytes. Unlike a bufio.Scanner it lets go of a long line's buffer.
func Lines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, 32<<10)
		var long []byte
		for {
			line, err := reader.ReadSlice('\n')
			switch {
			case len(long)+len(line) > MaxFrameBytes:
				err = ErrInvalidStream
			case errors.Is(err, bufio.ErrBufferFull):
				long = append(long, line...)
				continue
			case long != nil:
				line, long = append(long, line...), nil
			}
			if err != nil {
				yield(nil, err)
				return
			}
			line = bytes.TrimSpace(line)
			if len(line) > 0 && !yield(line, nil) {
				return
			}
		}
	}
}
