package opencode

import (
	"net/http"
	"testing"

	"gateway/engine/wire/chat"
)

func TestAToolsPicturesAreNotTheUsersWord(t *testing.T) {
	req, err := Format{chat.NewFormat()}.Parse(http.Header{"User-Agent": {"opencode/1"}}, []byte(`{"model":"m","messages":[
		{"role":"assistant","tool_calls":[{"id":"1"}]},{"role":"tool","tool_call_id":"1","content":"read"},
		{"role":"user","content":[{"type":"text","text":"Attached media from tool result:"},{"type":"image_url","image_url":{"url":"u"}}]},
		{"role":"user","content":"Mine."}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for i := range req.History {
		if it, _ := req.History[i].Get(); it.Typed() != (it.Text() == "Mine.") {
			t.Errorf("%+v is taken as typed: %t", it, it.Typed())
		}
	}
}
