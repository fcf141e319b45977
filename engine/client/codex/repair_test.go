package codex

import (
	"cmp"
	"testing"

	"gateway/engine/turn"
)

func fixed(call turn.Item) string {
	repair(&call)
	return call.Arguments
}

func TestWholeFloatsBecomeIntegersAndAllElseStays(t *testing.T) {
	for input, want := range map[string]string{
		`{"session_id": 7.0, "ratio": 1.5}`:        `{"session_id": 7, "ratio": 1.5}`,
		`{"a":[1e3,-20.00,0.0,1.5E1,{"b":0.5e1}]}`: `{"a":[1000,-20,0,15,{"b":5}]}`,
		`{"big":12345678901234567890,"s":"7.0"}`:   "",
		`{"a":9007199254740993.0,"b":1e400}`:       "",
		`{"a":1e-400,"b":1.00000000000000000001}`:  "",
		`{"a":4503599627370496.5}`:                 "",
	} {
		if got := fixed(turn.Item{Arguments: input}); got != cmp.Or(want, input) {
			t.Errorf("%s became %s", input, got)
		}
	}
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
		if got := fixed(turn.Item{Tool: turn.ToolName{Name: c.tool}, Freeform: true, Arguments: c.text}); got != cmp.Or(c.want, c.text) {
			t.Errorf("%q became %q", c.text, got)
		}
	}
}
