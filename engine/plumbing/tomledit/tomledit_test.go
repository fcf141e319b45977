package tomledit

import (
	"slices"
	"strings"
	"testing"
)

func edited(t *testing.T, text string, edit func(*Document)) string {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	edit(d)
	data, err := d.Bytes()
	if err != nil {
		t.Fatalf("%v:\n%s", err, d.text)
	}
	return string(data)
}

// Each sets cli.on to false.
var settings = []struct{ name, before, after string }{
	{"empty", "", "[cli]\non = false\n"},
	{"in place", "[cli] # c\n  on   =   true # why\n", "[cli] # c\n  on   =   false # why\n"},
	{"end of its table", "[cli]\na = 1\n\n# next\n[b]\n", "[cli]\na = 1\non = false\n\n# next\n[b]\n"},
	{"dotted key", "cli . on = true\n", "cli . on = false\n"},
	{"dotted sibling", "cli.a = 1\n[b]\n", "cli.a = 1\ncli.on = false\n[b]\n"},
	{"quoted keys", "[ \"cli\" ]\n'on' = true\n", "[ \"cli\" ]\n'on' = false\n"},
	{"a dot in a quoted key", "\"cli.on\" = true\n", "\"cli.on\" = true\n\n[cli]\non = false\n"},
	{"inline value", "cli = {a=1,on=true}\n", "cli = {a=1,on=false}\n"},
	{"inline sibling", "cli = {a={b=1}} # c\n", "cli = {a={b=1}, on = false} # c\n"},
	{"empty inline", "cli = {}\n", "cli = {on = false}\n"},
	{"inline over lines", "cli = {\n  a = 1, # c\n}\n", "cli = {\n  a = 1, on = false, # c\n}\n"},
	{"header in a string", "s = '''\n[cli]\non = true\n'''\n", "s = '''\n[cli]\non = true\n'''\n\n[cli]\non = false\n"},
	{"list over lines", "[cli]\na = [\n  1, # c\n]\n", "[cli]\na = [\n  1, # c\n]\non = false\n"},
	{"array of tables", "[[a]]\ncli.on = true\n", "[[a]]\ncli.on = true\n\n[cli]\non = false\n"},
	{"only a subtable", "[cli.a]\nb = 1\n", "[cli.a]\nb = 1\n\n[cli]\non = false\n"},
	{"CRLF", "a = 1\r\n", "a = 1\r\n\r\n[cli]\r\non = false\r\n"},
	{"mixed line ends", "a = 1\r\nb = 2\n", "a = 1\r\nb = 2\n\r\n[cli]\r\non = false\r\n"},
	{"byte order mark", "\uFEFF[cli]\n", "\uFEFF[cli]\non = false\n"},
	{"no final newline", "[cli]\na = 1", "[cli]\na = 1\non = false"},
	{"no final newline, new table", "# c", "# c\n\n[cli]\non = false"},
}

func TestSetTouchesOnlyItsKey(t *testing.T) {
	for _, tt := range settings {
		if got := edited(t, tt.before, func(d *Document) { d.Set(Dotted("cli.on"), "false") }); got != tt.after {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.after)
		}
	}
}

func TestAnEqualValueKeepsItsSpelling(t *testing.T) {
	const text = "a = \"x\"\nb = 0x10\n"
	if got := edited(t, text, func(d *Document) { d.Set(Key{"a"}, ValueOf("x")); d.Set(Key{"b"}, ValueOf(16)) }); got != text {
		t.Errorf("got %q", got)
	}
}

func TestDeleteTakesAllUnderTheKeyAndLeavesComments(t *testing.T) {
	for before, after := range map[string]string{
		"[a.b]\n# mine\nx = 1\n[c]\n[a.b.d]\ny = 2": "# mine\n[c]",
		"a.b.x = 1\na.c = 2\n":                      "a.c = 2\n",
		"a = { b = 1, c = 2 }\n":                    "a = { c = 2 }\n",
		"a = { c = 2, b.x = 1, b.y = 1 }\n":         "a = { c = 2 }\n",
		"a = {\nc = 2, # c, d\nb = 1,\n}\n":         "a = {\nc = 2, # c, d\n\n}\n",
		"[[a.b]]\nx = 1\n[[a.b]]\nx = 2\n[c]\n":     "[c]\n",
		"a.bc = 1\n":                                "a.bc = 1\n",
	} {
		if got := edited(t, before, func(d *Document) { d.Delete(Dotted("a.b")) }); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestSetRefusesToReachThroughWhatIsNoTable(t *testing.T) {
	for _, text := range []string{"a = 1", "a = {b = 'x'}", "a = [{b = {c = 1}}]", "[[a]]", "[[a]]\n[a.b]\nc = 1"} {
		d, _ := Parse([]byte(text))
		d.Set(Dotted("a.b.c"), "2")
		if data, err := d.Bytes(); err == nil || !strings.Contains(err.Error(), "must be a table") {
			t.Errorf("%q gave %q, %v", text, data, err)
		}
	}
}

func TestChildrenAreFoundInEveryForm(t *testing.T) {
	for _, text := range []string{"[t.a]\n[t.'b c']", "t.a = 1\nt.'b c'.d = 1", "t = {a = 1, 'b c' = {d = 1}}"} {
		d, _ := Parse([]byte(text))
		if got := d.Children(Key{"t"}); !slices.Equal(got, []string{"a", "b c"}) {
			t.Errorf("%q has %q", text, got)
		}
	}
}

func TestAnErrorNeverQuotesTheFile(t *testing.T) {
	for _, text := range []string{"a = 1\nb = hunter2", "hunter2 = 1\nhunter2 = 2"} {
		if _, err := Parse([]byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
