package toolhost

import (
	"cmp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/turn"
)

func TestWholeFloatsBecomeIntegersAndAllElseStays(t *testing.T) {
	for input, want := range map[string]string{
		`{"session_id": 7.0, "ratio": 1.5}`:        `{"session_id": 7, "ratio": 1.5}`,
		`{"a":[1e3,-20.00,0.0,1.5E1,{"b":0.5e1}]}`: `{"a":[1000,-20,0,15,{"b":5}]}`,
		`{"big":12345678901234567890,"s":"7.0"}`:   "",
		`{"a":9007199254740993.0,"b":1e400}`:       "",
		`{"a":1e-400,"b":1.00000000000000000001}`:  "",
		`{"a":4503599627370496.5}`:                 "",
		`null`:                                     `{}`,
		``:                                         `{}`,
	} {
		if got := (Entry{}).Call(jsontext.Value(input)).Arguments; got != cmp.Or(want, input) {
			t.Errorf("%s became %s", input, got)
		}
	}
}

func freeform(name string) Entry {
	return Entry{Tool: turn.Tool{ToolName: turn.ToolName{Name: name}, Freeform: true}}
}

func TestOnlyAPatchsMarkerLinesAreRepaired(t *testing.T) {
	const body = "\n*** Add File: a\n+*** Begin Patch ***\n+*** End Patch ***\n"
	for _, c := range []struct{ tool, text, want string }{
		{"apply_patch", "*** Begin Patch ***" + body + "*** End Patch ***\n", "*** Begin Patch" + body + "*** End Patch\n"},
		{"apply_patch", "*** Begin Patch***\r\n*** End Patch * \r\n", "*** Begin Patch\r\n*** End Patch\r\n"},
		{"apply_patch", "*** Begin Patch" + body + "*** End Patch", ""},
		{"apply_patch", "*** Begin Patch" + body + "*** End Patch ***\n*** End of File ***\n", "*** Begin Patch" + body + "*** End Patch\n"},
		{"apply_patch", "<invoke><p>*** Begin Patch" + body + "*** End Patch</p></invoke>", "*** Begin Patch" + body + "*** End Patch"},
		{"other", "*** Begin Patch ***", ""},
	} {
		input, _ := json.Marshal(map[string]string{"input": c.text})
		if call := freeform(c.tool).Call(input); call.Arguments != cmp.Or(c.want, c.text) || !call.Freeform {
			t.Errorf("%q became %q", c.text, call.Arguments)
		}
	}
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
