package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"

	"gateway/engine/turn"
)

// Tools is the member of a body that holds them. Only their types are read, in the
// pass that marks it out: the rest is decoded when it changes.
type Tools struct {
	Span
	types  []string
	search Span // of the first web search, with any comma ahead of it
}

// UnmarshalJSONFrom leaves a wrong shape for the format's own decoder to report.
func (t *Tools) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	*t = Tools{}
	if d.PeekKind() != '[' {
		return t.Span.UnmarshalJSONFrom(d)
	}
	t.start = int(d.InputOffset()) + bytes.IndexByte(d.UnreadBuffer(), '[')
	err := Each(d, func(i int) error {
		if i == MaxTools {
			return ErrTooManyTools
		}
		start := int(d.InputOffset())
		kind, err := readType(d)
		if t.types = append(t.types, kind); IsSearch(kind) && t.search == (Span{}) {
			t.search = Span{start, int(d.InputOffset())}
		}
		return err
	})
	if t.end = int(d.InputOffset()); err == nil && t.end-t.start > maxToolBytes {
		return turn.ErrTooLarge.Saying("The request's tools are over the limit of %d MiB, so turn some of them off.", maxToolBytes>>20)
	}
	return err
}

// readType reads one tool. It passes over the other members whole, which is twice as
// fast as decoding into a struct that lacks them.
func readType(d *jsontext.Decoder) (kind string, err error) {
	if d.PeekKind() != '{' {
		return "", d.SkipValue()
	}
	var token jsontext.Token
	_, err = d.ReadToken()
	for err == nil {
		if token, err = d.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		if token.String() != "type" || d.PeekKind() != '"' {
			_, err = d.ReadValue()
		} else if token, err = d.ReadToken(); err == nil {
			kind = token.String()
		}
	}
	return kind, err
}

// plainType is a type that is fit to quote.
var plainType = regexp.MustCompile(`^[a-z0-9_]{1,48}$`)

// Refuse names the first tool whose type is none of these. A hosted web search passes
// even where it is off, because coding agents offer it unasked.
func (t *Tools) Refuse(supported ...string) error {
	for i, kind := range t.types {
		if kind == "" || slices.Contains(supported, kind) || IsSearch(kind) {
			continue
		}
		if !plainType.MatchString(kind) {
			kind = "unknown"
		}
		return Given(true).Refuse(fmt.Sprintf("the %s tool at tools[%d]", kind, i))
	}
	return nil
}

// A ToolList gathers a request's tools.
type ToolList struct {
	Tools []turn.Tool
	seen  map[turn.ToolName]bool
}

// Add checks a tool. Its schema, if it has one, lies at path.schemaKey.
func (l *ToolList) Add(tool turn.Tool, schema jsontext.Value, path, schemaKey string) error {
	err := CheckName(tool.Name, path+".name")
	switch {
	case err != nil:
		return err
	case l.seen[tool.ToolName]:
		return Invalid("%s has the name of an earlier tool", path)
	case len(l.Tools) == MaxTools:
		return ErrTooManyTools
	case schema != nil && schema.Kind() != 'n':
		tool.Parameters, err = Schema(schema, path+"."+schemaKey)
	}
	if l.seen == nil {
		l.seen = map[turn.ToolName]bool{}
	}
	l.Tools, l.seen[tool.ToolName] = append(l.Tools, tool), true
	return err
}
