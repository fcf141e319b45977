package tomledit

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

// checkEdits sets a key, takes that back, and then deletes it.
func checkEdits(t rapid.TB, text string, key Key) {
	d, err := Parse([]byte(text))
	if err != nil {
		return
	}
	table, value := key[:len(key)-1], ValueOf("it's \"new\"")
	was, hadHeader, wasTable := d.Get(key), d.HasHeader(table), d.HasHeader(key) || d.Children(key) != nil
	others := valuesBeside(d, key)
	d.Set(key, value)
	if d.err != nil {
		return // something above the key is no table
	}
	checkHolds(t, d, key, value, others)
	if was != "" {
		d.Set(key, was)
	} else if d.Delete(key); !hadHeader {
		d.DeleteEmptyHeader(table)
	}
	// A table that a value has replaced cannot be had back.
	if data, err := d.Bytes(); err != nil || string(data) != text && (was != "" || !wasTable) {
		t.Fatalf("setting %s and undoing it turned %q into %q, %v", key, text, d.text, err)
	}
	d, _ = Parse([]byte(text))
	d.Delete(key)
	checkHolds(t, d, key, "", others)
}

func checkHolds(t rapid.TB, d *Document, key Key, value Value, others []string) {
	if _, err := d.Bytes(); err != nil || !d.Get(key).Equal(value) || !slices.Equal(valuesBeside(d, key), others) {
		t.Fatalf("%q (%v) should hold %s = %s beside %q", d.text, err, key, value, others)
	}
}

func valuesBeside(d *Document, key Key) (values []string) {
	for _, e := range d.entries {
		if !e.header && !e.key.within(key) && !key.within(e.key) {
			values = append(values, e.key.String()+"="+string(d.text[e.valueStart:e.valueEnd]))
		}
	}
	return values
}

func TestEditsKeepEverythingElseAndCanBeUndone(t *testing.T) {
	line := rapid.StringMatching(`|# \[a\]|\[[abc](\.[abc])?\]|\[\[[abc]\]\]| ?([abc]|"a"|'b')(\.[abc])? ?= ?` +
		`(1|'''\n\[a\]\n'''|\[\n1,\n\]|\{ ?\}|\{a=1\}|\{ b\.c = 1, a = \{c=2\} \})( # c)?`)
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for _, l := range rapid.SliceOfN(line, 0, 10).Draw(t, "lines") {
			if validate([]byte(strings.Join(append(lines, l), "\n"))) == nil {
				lines = append(lines, l)
			}
		}
		text := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark") + strings.Join(lines, "\n")
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		for _, key := range rapid.SliceOfN(rapid.StringMatching(`[abc](\.[abc]){0,2}`), 5, 5).Draw(t, "keys") {
			checkEdits(t, text, Dotted(key))
		}
	})
}

func FuzzEdits(f *testing.F) {
	for _, tt := range settings {
		f.Add(tt.before, "cli.on")
		f.Add(tt.after, "cli")
	}
	f.Fuzz(func(t *testing.T, text, key string) {
		if utf8.ValidString(key) {
			checkEdits(t, text, Dotted(key))
		}
	})
}
