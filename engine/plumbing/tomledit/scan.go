package tomledit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Key is the full path of a key or table.
type Key []string

// Dotted makes a Key from names that hold no dot themselves.
func Dotted(path string) Key { return strings.Split(path, ".") }

var bareName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// String writes the key as TOML does.
func (k Key) String() string {
	names := slices.Clone(k)
	for i, name := range names {
		if !bareName.MatchString(name) {
			names[i] = string(ValueOf(name))
		}
	}
	return strings.Join(names, ".")
}

// within reports whether k is outer or lies under it.
func (k Key) within(outer Key) bool {
	return len(k) >= len(outer) && slices.Equal(k[:len(outer)], outer)
}

// An entry is a table header, or a key with its value. The members of an inline
// table are entries too, and follow the entry that holds them.
type entry struct {
	header  bool
	inArray bool // is an array of tables, or lies inside one
	member  bool // of an inline table
	inline  bool // its value is an inline table
	table   Key  // the header in force, or the inline table that holds it
	key     Key  // the full path; a header's is its table

	// start and end take in whole lines, with any comment and the newline. A
	// member starts at the end of the member before it, or of the brace.
	start, end                     int
	keyStart, valueStart, valueEnd int
}

// holds reports whether the entry gives a value to key, or to a table above it.
func (e entry) holds(key Key) bool { return !e.header && !e.inArray && key.within(e.key) }

// scan finds the entries of a valid document.
func scan(text []byte) []entry {
	var (
		entries []entry
		arrays  []Key
		header  entry
		parser  unstable.Parser
	)
	for parser.Reset(text); parser.NextExpression(); {
		node, first := parser.Expression(), len(entries)
		if node.Kind == unstable.KeyValue {
			entries = appendPair(entries, text, node, entry{table: header.key, inArray: header.inArray})
		} else {
			key, start, end := keyOf(node)
			if node.Kind == unstable.ArrayTable {
				arrays = append(arrays, key)
			}
			header = entry{header: true, inArray: slices.ContainsFunc(arrays, key.within), table: key, key: key, keyStart: start, valueEnd: end}
			entries = append(entries, header)
		}
		e := &entries[first]
		e.start, e.end = bytes.LastIndexByte(text[:e.keyStart], '\n')+1, len(text)
		if n := bytes.IndexByte(text[e.valueEnd:], '\n'); n >= 0 {
			e.end = e.valueEnd + n + 1
		}
	}
	return entries
}

// appendPair completes e from a key and its value, and adds it with its members.
func appendPair(entries []entry, text []byte, node *unstable.Node, e entry) []entry {
	key, keyStart, keyEnd := keyOf(node)
	e.key, e.keyStart = slices.Concat(e.table, key), keyStart
	e.valueEnd = int(node.Raw.Offset + node.Raw.Length)
	e.valueStart = e.valueEnd - len(bytes.TrimLeft(text[keyEnd:e.valueEnd], " \t="))
	e.inline = node.Value().Kind == unstable.InlineTable
	entries = append(entries, e)
	start := e.valueStart + len("{")
	for members := node.Value().Children(); e.inline && members.Next(); {
		at := len(entries)
		entries = appendPair(entries, text, members.Node(), entry{member: true, inArray: e.inArray, table: e.key, start: start})
		start = entries[at].valueEnd
	}
	return entries
}

func keyOf(node *unstable.Node) (key Key, start, end int) {
	for names := node.Key(); names.Next(); {
		raw := names.Node().Raw
		if key == nil {
			start = int(raw.Offset)
		}
		key, end = append(key, string(names.Node().Data)), int(raw.Offset+raw.Length)
	}
	return key, start, end
}
