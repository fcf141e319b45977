package grok

import (
	"fmt"
	"strings"
	"testing"
)

const (
	opening     = `{"type":"system"}` + "\n" + `{"type":"user","prompt_index":0}` + "\n"
	calledLine  = `{"type":"assistant","tool_calls":[{"id":"a"}]}` + "\n"
	repliedLine = `{"type":"assistant"}` + "\n"
)

var histories = map[string]string{
	opening + calledLine + repliedLine:              "{map[0:true] map[0:true] map[0:true] map[a:true]} <nil>",
	opening + calledLine + `{"type":"assis`:         "{map[0:true] map[0:true] map[0:false] map[a:true]} <nil>",
	opening + `{"type":"new"}` + "\n" + repliedLine: "{map[0:true] map[0:true] map[0:true] map[]} <nil>",
	"":                                     "{map[] map[] map[] map[]} <nil>",
	opening + "\x00\n" + repliedLine:       ErrGarbled.Error(),
	`{"role":"user"}` + "\n":               ErrUnknownLayout.Error(),
	`{"type":"user"}` + "\n" + repliedLine: ErrUnknownLayout.Error(),
	opening + `{"type":"model_said","text":"hi"}` + "\n": ErrUnknownLayout.Error(),
}

func TestDamageIsToldFromALayoutThatIsNew(t *testing.T) {
	for history, want := range histories {
		if got := fmt.Sprintln(outline([]byte(history))); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", history, got)
		}
	}
}

func FuzzOutline(f *testing.F) {
	for history := range histories {
		f.Add(history)
	}
	f.Fuzz(func(t *testing.T, history string) {
		o, _ := outline([]byte(history))
		for prompt, finished := range o.Finished {
			if finished && !o.Answered[prompt] || prompt != -1 && !o.Prompts[prompt] {
				t.Fatalf("got %v", o)
			}
		}
	})
}
