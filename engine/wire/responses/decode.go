package responses

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/plumbing/jsonerr"
	"gateway/engine/turn"
)

// span is where a value lies in the body.
type span struct{ start, end int }

func (s *span) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	s.end = int(d.InputOffset())
	s.start = s.end - len(value)
	return err
}

var errWrongShape = errors.New("wrong shape")

// each calls visit, which must consume one value, for every element of a list.
// A null counts as an empty list.
func each(d *jsontext.Decoder, visit func(i int) error) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '[':
		return errWrongShape
	}
	for i := 0; d.PeekKind() != ']'; i++ {
		if err := visit(i); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// decode unmarshals data, and turns any error into a failure that names the
// field at fault.
func decode(data []byte, into any, path string) error {
	err := json.Unmarshal(data, into, lenient)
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

func invalid(format string, args ...any) *turn.Failure {
	return turn.ErrInvalid.Saying("The request is not valid: "+format+".", args...)
}
