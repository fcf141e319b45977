package words

import (
	"strings"
	"testing"

	"gateway/engine/control"
)

func TestANameFitsAndTellsConversationsApart(t *testing.T) {
	for want, name := range map[string]control.Name{
		"billing: Mend the rounding of…": {Project: "billing", Title: "Mend the rounding of taxes"},
		"↳ review: Check it":             {Project: "billing", Title: "Check it", Kind: "review"},
		"billing":                        {Project: "billing"},
		"a b":                            {Title: "a\nb"},
		"Conversation ab12":              {ID: "ab12"},
	} {
		if got := Name(name, 29); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHelpersStandUnderTheirParentAndNoRowIsLost(t *testing.T) {
	names := []control.Name{
		{ID: "a"}, {ID: "b"}, {ID: "a1", Parent: "a"}, {ID: "orphan", Parent: "gone"}, {ID: "a11", Parent: "a1"},
		{ID: "x", Parent: "y"}, {ID: "y", Parent: "x"},
	}
	var got []string
	for _, n := range Grouped(names, func(n control.Name) control.Name { return n }) {
		got = append(got, n.ID)
	}
	if order := strings.Join(got, " "); order != "a a1 a11 b orphan y x" {
		t.Errorf("got %s", order)
	}
}
