// Package tomledit changes single keys of a TOML file that belongs to someone
// else, and leaves every other byte as it was.
package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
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
	entries []entry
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
	d.text, d.entries = text, scan(text)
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

// Get returns the value at key as TOML text, or "" when it has none.
func (d *Document) Get(key Key) Value {
	if e, ok := d.holder(key); ok && len(e.key) == len(key) {
		return Value(d.text[e.valueStart:e.valueEnd])
	}
	return ""
}

// holder finds the innermost value that is key, or that key would lie in.
func (d *Document) holder(key Key) (entry, bool) {
	return d.last(func(e entry) bool { return e.holds(key) })
}

func (d *Document) last(matches func(entry) bool) (entry, bool) {
	for _, e := range slices.Backward(d.entries) {
		if matches(e) {
			return e, true
		}
	}
	return entry{}, false
}

// Children lists the names directly under a table.
func (d *Document) Children(table Key) []string {
	var names []string
	for _, e := range d.entries {
		if len(e.key) > len(table) && e.key.within(table) {
			names = append(names, e.key[len(table)])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// KeyAt returns the key or table on a line, counted from 1, or nil.
func (d *Document) KeyAt(line int) Key {
	lineOf := func(offset int) int { return 1 + bytes.Count(d.text[:offset], []byte("\n")) }
	e, _ := d.last(func(e entry) bool { return !e.member && lineOf(e.start) <= line && line <= lineOf(e.valueEnd) })
	return e.key
}

// Keys lists every key and table, in the order of the file.
func (d *Document) Keys() []Key {
	keys := make([]Key, len(d.entries))
	for i, e := range d.entries {
		keys[i] = e.key
	}
	return keys
}

// HasHeader reports whether the document opens table with a line of its own.
func (d *Document) HasHeader(table Key) bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool { return e.header && slices.Equal(e.key, table) })
}

// Set gives key a value, in place if it has one, or else at the end of the
// table that it belongs to.
func (d *Document) Set(key Key, value Value) {
	e, held := d.holder(key)
	if held && len(e.key) == len(key) {
		if !d.Get(key).Equal(value) {
			d.splice(e.valueStart, e.valueEnd, string(value))
		}
		return
	}
	array, inArray := d.last(func(e entry) bool { return e.header && e.inArray && key[:len(key)-1].within(e.key) })
	switch {
	case inArray:
		d.err = fmt.Errorf("%s must be a table", array.key)
	case held && !e.inline:
		d.err = fmt.Errorf("%s must be a table", e.key)
	default:
		d.Delete(key) // a table of that name
		d.insert(key, value)
	}
}

func (d *Document) insert(key Key, value Value) {
	pair := func(table Key) string { return key[len(table):].String() + " = " + string(value) }
	if inline, ok := d.holder(key); ok {
		at, comma := inline.valueStart+len("{"), ""
		if last, ok := d.last(func(e entry) bool { return e.member && slices.Equal(e.table, inline.key) }); ok {
			at, comma = last.valueEnd, ", "
		}
		d.splice(at, at, comma+pair(inline.key))
		return
	}
	table := key[:len(key)-1]
	// The anchor is the last line of the table itself, or else the last
	// dotted key that reaches into it from further up.
	anchor, anchored := d.last(func(e entry) bool { return !e.member && table.within(e.table) && e.key.within(table) })
	switch {
	case anchored:
		d.insertLines(anchor.end, pair(anchor.table))
	case len(table) == 0:
		d.insertLines(0, pair(table))
	case len(d.text) == 0:
		d.insertLines(0, "["+table.String()+"]", pair(table))
	default:
		d.insertLines(len(d.text), "", "["+table.String()+"]", pair(table))
	}
}

// insertLines and removeLines keep a file that has no final newline that way,
// so that the one undoes the other exactly.
func (d *Document) insertLines(at int, lines ...string) {
	if text := strings.Join(lines, d.newline); at > 0 && d.text[at-1] != '\n' {
		d.splice(at, at, d.newline+text)
	} else {
		d.splice(at, at, text+d.newline)
	}
}

func (d *Document) removeLines(e entry) {
	kept := d.text[:e.start]
	blankAbove := string(kept) == d.newline || bytes.HasSuffix(kept, []byte("\n"+d.newline))
	if e.header && blankAbove { // insert adds one
		kept = kept[:len(kept)-len(d.newline)]
	}
	if d.text[e.end-1] != '\n' {
		kept = bytes.TrimSuffix(bytes.TrimSuffix(kept, []byte("\n")), []byte("\r"))
	}
	d.splice(len(kept), e.end, "")
}

// Delete removes key and everything under it. Comments on lines of their own
// stay.
func (d *Document) Delete(key Key) {
	for d.err == nil {
		switch e, found := d.last(func(e entry) bool { return e.key.within(key) }); {
		case !found:
			return
		case e.member:
			d.removeMember(e)
		default:
			d.removeLines(e)
		}
	}
}

// DeleteEmptyHeader removes a table's header if no key follows it. Tables under
// it that have headers of their own stay.
func (d *Document) DeleteEmptyHeader(table Key) {
	if e, ok := d.last(func(e entry) bool { return slices.Equal(e.table, table) }); ok && e.header && !e.inArray {
		d.removeLines(e)
	}
}

var commaAhead = regexp.MustCompile(`^((?:\s|#.*\n)*),[ \t]*`)

// removeMember takes one comma with it: the one before, where no comment would
// go too, or else the one after.
func (d *Document) removeMember(e entry) {
	if string(bytes.TrimSpace(d.text[e.start:e.keyStart])) == "," {
		d.splice(e.start, e.valueEnd, "")
	} else if match := commaAhead.FindSubmatch(d.text[e.valueEnd:]); match != nil {
		d.splice(e.keyStart, e.valueEnd+len(match[0]), string(match[1]))
	} else {
		d.splice(e.keyStart, e.valueEnd, "")
	}
}

func (d *Document) splice(start, end int, text string) {
	if d.err == nil {
		d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
		d.entries = scan(d.text)
	}
}
