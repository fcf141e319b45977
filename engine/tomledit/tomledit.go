// Package tomledit changes single keys of a TOML file that belongs to someone
// else, and leaves every other byte as it was.
package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var byteOrderMark = []byte("\uFEFF")

// A Document is a TOML file being edited. After a failed edit, further ones do
// nothing and Bytes returns the error.
type Document struct {
	mark    []byte // the byte order mark, if the file had one
	text    []byte
	newline string
	lines   []line
	err     error
}

// Parse reads a document. Its error gives a position and never quotes the
// file, which may hold secrets.
func Parse(data []byte) (*Document, error) {
	d := &Document{newline: "\n"}
	text, marked := bytes.CutPrefix(data, byteOrderMark)
	if marked {
		d.mark = byteOrderMark
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if err := validate(text); err != nil {
		return nil, err
	}
	d.text, d.lines = text, scan(text)
	return d, nil
}

func validate(text []byte) error {
	var whole any
	err := toml.Unmarshal(text, &whole)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, column := bad.Position()
		return fmt.Errorf("invalid TOML at line %d, column %d", row, column)
	}
	if err != nil {
		return errors.New("invalid TOML: a key or table is defined twice")
	}
	return nil
}

// Bytes returns the edited file, after checking that it is still valid.
func (d *Document) Bytes() ([]byte, error) {
	if d.err == nil {
		d.err = validate(d.text)
	}
	if d.err != nil {
		return nil, d.err
	}
	return slices.Concat(d.mark, d.text), nil
}

// Decode unmarshals the document into v.
func (d *Document) Decode(v any) error { return toml.Unmarshal(d.text, v) }

// Get returns the value at key as TOML text, or "" when it has none.
func (d *Document) Get(key Key) Value {
	for _, l := range d.lines {
		switch {
		case l.header || l.inArray || !key.within(l.key):
		case len(l.key) == len(key):
			return Value(d.text[l.valueStart:l.valueEnd])
		default:
			if inner := d.inline(l); inner != nil {
				return inner.Get(key[len(l.key):])
			}
		}
	}
	return ""
}

// Set gives key a value, in place if it has one, or else at the end of the
// table that it belongs to.
func (d *Document) Set(key Key, value Value) {
	for _, l := range d.lines {
		switch {
		case l.header || l.inArray || !key.within(l.key):
			continue
		case len(l.key) < len(key):
			d.editInline(l, func(inner *Document) { inner.Set(key[len(l.key):], value) })
		case !d.Get(key).Equal(value):
			d.splice(l.valueStart, l.valueEnd, string(value))
		}
		return
	}
	d.Delete(key) // a table of that name
	d.insert(key, value)
}

func (d *Document) insert(key Key, value Value) {
	table := key[:len(key)-1]
	// The anchor is the last line of the table itself, or else the last
	// dotted key that reaches into it from further up.
	var anchor *line
	for i, l := range d.lines {
		if !l.inArray && table.within(l.table) && l.key.within(table) {
			anchor = &d.lines[i]
		}
	}
	switch {
	case anchor != nil:
		d.insertLines(anchor.end, key[len(anchor.table):].String()+" = "+string(value))
	case len(table) == 0:
		d.insertLines(0, key.String()+" = "+string(value))
	case len(d.text) == 0:
		d.insertLines(0, "["+table.String()+"]", key[len(table):].String()+" = "+string(value))
	default:
		d.insertLines(len(d.text), "", "["+table.String()+"]", key[len(table):].String()+" = "+string(value))
	}
}

func (d *Document) insertLines(at int, lines ...string) {
	text := strings.Join(lines, d.newline) + d.newline
	if at > 0 && d.text[at-1] != '\n' {
		text = d.newline + text
	}
	d.splice(at, at, text)
}

// Delete removes key and everything under it. Comments on lines of their own
// stay.
func (d *Document) Delete(key Key) {
	for _, l := range slices.Backward(d.lines) {
		switch {
		case l.key.within(key):
			d.remove(l)
		case !l.header && !l.inArray && key.within(l.key) && d.Get(key) != "":
			d.editInline(l, func(inner *Document) { inner.Delete(key[len(l.key):]) })
		}
	}
}

// Children lists the names directly under a table.
func (d *Document) Children(table Key) []string {
	var names []string
	for _, l := range d.lines {
		if len(l.key) > len(table) && l.key.within(table) {
			names = append(names, l.key[len(table)])
		} else if !l.header && table.within(l.key) {
			if inner := d.inline(l); inner != nil {
				names = append(names, inner.Children(table[len(l.key):])...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasHeader reports whether the document opens table with a line of its own.
func (d *Document) HasHeader(table Key) bool {
	return slices.ContainsFunc(d.lines, func(l line) bool { return l.header && slices.Equal(l.key, table) })
}

// remove takes out a line and, for a header, the blank line that insert puts
// above one.
func (d *Document) remove(l line) {
	start := l.start
	if l.header && bytes.HasSuffix(d.text[:start], []byte(d.newline+d.newline)) {
		start -= len(d.newline)
	}
	d.splice(start, l.end, "")
}

func (d *Document) splice(start, end int, text string) {
	if d.err == nil {
		d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
		d.lines = scan(d.text)
	}
}

// inline returns an inline table as a document of its own, or nil when the
// line holds something else.
func (d *Document) inline(l line) *Document {
	if !l.isInlineTable {
		return nil
	}
	text := []byte(strings.Join(l.members, "\n"))
	return &Document{text: text, newline: "\n", lines: scan(text)}
}

func (d *Document) editInline(l line, edit func(*Document)) {
	inner := d.inline(l)
	if inner == nil {
		d.err = fmt.Errorf("%s must be a table", l.key)
		return
	}
	before := inner.text
	if edit(inner); inner.err != nil {
		d.err = inner.err
	}
	if bytes.Equal(before, inner.text) {
		return
	}
	var members []string
	for _, m := range inner.lines {
		if !m.header {
			members = append(members, m.key.String()+" = "+string(inner.text[m.valueStart:m.valueEnd]))
		}
	}
	d.splice(l.valueStart, l.valueEnd, "{ "+strings.Join(members, ", ")+" }")
}

// Value is the TOML text of a value.
type Value string

// ValueOf encodes a string, number, boolean or a list of those.
func ValueOf[T string | int | bool | []string](v T) Value {
	text, _ := toml.Marshal(struct{ V T }{v}) // these types always encode
	return Value(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("V = "))))
}

// Equal reports whether two texts mean the same value.
func (v Value) Equal(other Value) bool {
	return v == other || reflect.DeepEqual(v.decode(), other.decode())
}

// Text returns the value if it is a string, and otherwise "".
func (v Value) Text() string {
	text, _ := v.decode().(string)
	return text
}

func (v Value) decode() any {
	var holder struct{ V any }
	_ = toml.Unmarshal([]byte("V = "+v), &holder) // no value decodes to nil
	return holder.V
}
