package jsonerr

import (
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"
)

type choice struct{}

func (*choice) UnmarshalJSON([]byte) error { return errors.New("secret") }
func (*choice) Shape() string              { return "a choice" }

func TestTheFieldIsNamedAndItsValueIsNot(t *testing.T) {
	type document struct {
		Items []struct {
			Count *int `json:"count"`
		} `json:"items"`
		Ratio  float64 `json:"ratio"`
		Choice choice  `json:"choice"`
	}
	long := strings.Repeat("k", 64)
	for _, tt := range []struct{ root, text, want string }{
		{"", `"secret"`, "the top level must be an object"},
		{"input[3]", `"secret"`, "input[3] must be an object"},
		{"body", `{"items":[{},{"count":"secret"}]}`, "body.items[1].count must be a whole number"},
		{"", `{"items":"secret"}`, "items must be a list"},
		{"", `{"ratio":"secret"}`, "ratio must be a number"},
		{"", `{"choice":1}`, "choice must be a choice"},
		{"", `{"ratio":1,"ratio":2}`, "ratio is given twice"},
		{"", `{"ratio":secret}`, "the JSON is broken at byte 9"},
		{"", `{"` + long + long + `":1}`, long + " is not a known key"},
	} {
		err := json.Unmarshal([]byte(tt.text), new(document), json.RejectUnknownMembers(true))
		if got := Describe(err, tt.root); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.text, got, tt.want)
		}
	}
	if got := Describe(errors.New("secret"), ""); got != "the JSON is not valid" {
		t.Errorf("another error gave %q", got)
	}
}
