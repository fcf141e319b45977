package wire

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"gateway/engine/plumbing/jsonerr"
	"gateway/engine/turn"
)

// A Span is where a value lies in the body.
type Span struct{ start, end int }

// UnmarshalJSONFrom notes the place of the next value.
func (s *Span) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	s.end = int(d.InputOffset())
	s.start = s.end - len(value)
	return err
}

// Lenient takes lone surrogates, which turn up in tool output that a client cut by
// UTF-16 length.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// ErrWrongShape is for a custom type to report a value that it cannot take.
var ErrWrongShape = errors.New("wrong shape")

// Each calls visit, which must consume one value, for every element of a list.
// A null counts as an empty list.
func Each(d *jsontext.Decoder, visit func(i int) error) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '[':
		return ErrWrongShape
	}
	for i := 0; d.PeekKind() != ']'; i++ {
		if err := visit(i); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// Decode unmarshals data, and turns any error into a failure that names the
// field at fault.
func Decode(data []byte, into any, path string) error {
	err := json.Unmarshal(data, into, Lenient)
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*turn.Failure](err); ok {
		return failure
	}
	row := turn.ErrInvalid
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		row = turn.ErrInvalidJSON
	}
	return row.Saying("The request is not valid: %s.", jsonerr.Describe(err, path))
}

// Invalid refuses a request, naming the part at fault and never quoting it.
func Invalid(format string, args ...any) *turn.Failure {
	return turn.ErrInvalid.Saying("The request is not valid: "+format+".", args...)
}

// In returns the span's bytes, or nil for a member that was absent or null.
func (s Span) In(data []byte) []byte {
	if value := data[s.start:s.end]; len(value) > 0 && value[0] != 'n' {
		return value
	}
	return nil
}

// A Bounded list stops reading at MaxTools.
type Bounded[T any] []T

// ErrTooManyTools refuses a request that is past MaxTools.
var ErrTooManyTools = turn.ErrTooLarge.Saying("The request offers more than %d tools, so turn some of them off.", MaxTools)

// UnmarshalJSONFrom reads the list.
func (l *Bounded[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	*l = nil
	return Each(d, func(i int) error {
		if i == MaxTools {
			return ErrTooManyTools
		}
		*l = append(*l, *new(T))
		return json.UnmarshalDecode(d, &(*l)[i])
	})
}
