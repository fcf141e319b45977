package responses

import (
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestWhatIsNotKnownPassesOnItsWordsAndNothingElse(t *testing.T) {
	sealed := strings.Repeat("gAAAA", 30)
	for item, want := range map[string]string{
		`{"type":"function_call_output","name":"wake_up","output":"up"}`:                                         "up",
		`{"type":"agent_message","content":[{"type":"encrypted_content","encrypted_content":"task"}]}`:           "task",
		`{"type":"news","id":"n_1","content":[{"type":"input_text","text":"a"}],"place":"b"}`:                    "a\nplace: b",
		`{"type":"news","name":{"first":"a"},"input":[7,"b"],"call_id":"c"}`:                                     "first: a\ninput: b",
		`{"type":"news","cells":["a","b"]}`:                                                                      "cells: a\nb",
		`{"type":"later_call_output","output":"a"}`:                                                              "a",
		`{"role":"critic","content":"a"}`:                                                                        "a",
		`{"role":"critic","content":[{"type":"skill","body":"a"},{"type":"cursor"}]}`:                            "body: a",
		`{"type":"bookmark","id":"b_1","status":"done","at":7}`:                                                  "",
		`{"type":"news","encrypted_content":"a","blob":"` + sealed + `","url":"data:a/b;base64,AA=="}`:           "",
		`{"type":"agent_message","content":[{"type":"encrypted_content","encrypted_content":"` + sealed + `"}]}`: "",
		`{"type":"additional_tools","tools":[{"description":"a"}]}`:                                              "",
	} {
		kind := turn.Context
		if want == "" {
			kind = turn.Blank
		}
		if it, err := decodeItem([]byte(item), 0); err != nil || it.Kind != kind || it.Text() != want {
			t.Errorf("%s gave %d %q, %v", item, it.Kind, it.Text(), err)
		}
	}
}
