package turn

import (
	"strings"
	"testing"
)

func TestTheUsersWordsAreWhatRemains(t *testing.T) {
	for text, want := range map[string]string{
		"go\n<id>m1</id>":                                        "go",
		"<system-reminder>a</system-reminder>go":                 "go",
		"go <environment_details>\na\n</environment_details>":    "go",
		"<a>1</a><b x=\"1\">2</b>\r\ngo\r\n<cursor line=\"2\"/>": "go",
		"[Tue 2027-01-05 19:04 UTC] go":                          "go",
		"<cwd>/a</cwd>\n2027-01-05T19:04:00Z go":                 "go",
		"<user_input mode=\"act\">go</user_input>":               "go",
		"<<<BEGIN_STATE>>>\n<b>\n<<<END_STATE>>>":                "",
		"<b>Don't</b> carry over":                                "<b>Don't</b> carry over",
		"What is <document>this</document> for?":                 "What is <document>this</document> for?",
		"a < b, and <open> is never closed":                      "a < b, and <open> is never closed",
		"Tue 2027-01-05 19:04:11 UTC - go":                       "go",
		"<env>a</env> go<env>\n<env>b</env>\n</env>":             "go",
		"<user_query>go\n<file>a</file></user_query>":            "go",
		"<rules>Write <rules> so.</rules>\ngo":                   "go",
		"[1] is a note":                                          "[1] is a note",
	} {
		if got, _ := SplitContext(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func FuzzSplitContext(f *testing.F) {
	f.Add("[1:00] <task>a</task>\n<ide_context>\nb</ide_context><<<BEGIN_A>>><<<END_A>>><c/>")
	f.Fuzz(func(t *testing.T, text string) {
		words, context := SplitContext(text)
		if len(words)+len(strings.Join(context, "")) > len(text) {
			t.Errorf("%q grew to %q and %q", text, words, context)
		}
	})
}

func BenchmarkSplitContext(b *testing.B) {
	for name, piece := range map[string]string{"html": "<p class=\"a\">Some <b>words</b></p>\n", "unclosed": "<a>", "signs": "<"} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				SplitContext(text)
			}
		})
	}
}

func TestOurCallIDsSurviveWithoutTheirPunctuation(t *testing.T) {
	for _, tag := range []string{"", "ABCDEFGH2345"} {
		id := NewCallID(tag)
		for _, sent := range []string{id, strings.ReplaceAll(id, "_", ""), strings.ReplaceAll(id, "_", "-")} {
			if RestoreCallID(sent) != id || TagOf(sent) != tag || len(id) > 40 {
				t.Errorf("%q gave %q, with the tag %q", sent, RestoreCallID(sent), TagOf(sent))
			}
		}
	}
	if got := RestoreCallID("call-1"); got != "call-1" {
		t.Errorf("another's id became %q", got)
	}
}
