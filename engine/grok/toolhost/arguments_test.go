package toolhost

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
)

func freeform(name string) Entry {
	return Entry{Name: name, Freeform: true}
}

func TestFreeformTextIsFoundWhereTheModelPutIt(t *testing.T) {
	for input, want := range map[string]string{
		`{"input":"x","why":"y"}`: "x", `{"patch":"x"}`: "x", `"x"`: "x", `{"input":"\ud83d"}`: "\ufffd",
		`{"a":"x","b":"y"}`: `{"a":"x","b":"y"}`,
	} {
		if got := freeform("f").Call(jsontext.Value(input)).Arguments; got != want {
			t.Errorf("%s gave %q", input, got)
		}
	}
}

func TestSignaturesIgnoreSpellingButNotValues(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{`{"a":1.0, "b":"\u0078"}`, `{"b":"x","a":1}`, true},
		{`null`, `{}`, true},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, false},
		{`{"a":[1,2]}`, `{"a":[2,1]}`, false},
	} {
		if equal := Signature(jsontext.Value(c.a)) == Signature(jsontext.Value(c.b)); equal != c.equal {
			t.Errorf("%s and %s: equal is %v", c.a, c.b, equal)
		}
	}
}

func TestDataURIsThatTheCLIWouldRemoveAreBrokenUp(t *testing.T) {
	for text, lifted := range map[string]bool{
		"data:image/png;base64," + strings.Repeat("A", 1024):     true,
		"data:image/png;base64," + strings.Repeat("AAAA\n", 300): true,
		"see data:application/pdf;base64,AA":                     true,
		"see data:application/pdf;Base64,AA":                     true,
		"data:image/png;base64,AAAA":                             false,
		"data:text/plain;base64," + strings.Repeat("A", 1024):    false,
	} {
		want := text
		if lifted {
			want = strings.Replace(text, "data:", "data:\u200b", 1)
		}
		if got := KeepDataURIs(text); got != want {
			t.Errorf("%.40q became %.40q", text, got)
		}
	}
}
