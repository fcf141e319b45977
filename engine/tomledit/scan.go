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

// A line is a table header or a key with its value, which may itself run over
// several lines of text.
type line struct {
	header     bool
	inArray    bool // belongs to an array of tables
	table      Key  // the header in force
	key        Key  // the full path; a header's is its table
	start, end int  // whole lines, with any comment and the newline

	valueStart, valueEnd int
	isInlineTable        bool
	members              []string // the inline table's pairs
}

// scan finds the lines of a valid document.
func scan(text []byte) []line {
	var (
		lines   []line
		table   Key
		inArray bool
		parser  unstable.Parser
	)
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		key, keyStart, keyEnd := keyOf(node)
		l := line{header: node.Kind != unstable.KeyValue, valueEnd: keyEnd}
		if l.header {
			table, inArray, key = key, node.Kind == unstable.ArrayTable, nil
		} else {
			l.valueEnd = int(node.Raw.Offset + node.Raw.Length)
			l.valueStart = l.valueEnd - len(bytes.TrimLeft(text[keyEnd:l.valueEnd], " \t="))
			l.isInlineTable = node.Value().Kind == unstable.InlineTable
			for members := node.Value().Children(); l.isInlineTable && members.Next(); {
				l.members = append(l.members, string(parser.Raw(members.Node().Raw)))
			}
		}
		l.table, l.key, l.inArray = table, slices.Concat(table, key), inArray
		l.start = bytes.LastIndexByte(text[:keyStart], '\n') + 1
		l.end = len(text)
		if n := bytes.IndexByte(text[l.valueEnd:], '\n'); n >= 0 {
			l.end = l.valueEnd + n + 1
		}
		lines = append(lines, l)
	}
	return lines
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
