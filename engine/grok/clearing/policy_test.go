package clearing

import (
	"slices"
	"testing"
)

func history(steps, tokens, clearable int) []Size {
	return slices.Repeat([]Size{{Tokens: tokens, Clearable: clearable, Step: true}}, steps)
}

func TestWhatComesBeforeAModelCall(t *testing.T) {
	const far = 1 << 30
	for name, c := range map[string]struct {
		Situation
		want Action
	}{
		"only recent steps":            {Situation{History: history(10, 9000, 9000), Cold: true, Ceiling: far}, Nothing},
		"replies are no steps":         {Situation{History: append(history(10, 9000, 9000), make([]Size, 20)...), Cold: true, Ceiling: far}, Nothing},
		"not yet worth the miss":       {Situation{History: history(17, 5000, 5000), Ceiling: far}, Nothing},
		"worth it":                     {Situation{History: history(18, 5000, 5000), Ceiling: far}, Clear},
		"a cold cache costs nothing":   {Situation{History: history(11, 5000, 5000), Cold: true, Ceiling: far}, Clear},
		"too little to bother":         {Situation{History: history(40, 100, 100), Cold: true, Ceiling: far}, Nothing},
		"much that stays must be paid": {Situation{History: history(40, 5000, 200), Ceiling: far}, Nothing},
		"no call follows":              {Situation{History: history(30, 5000, 5000), Last: true, Ceiling: far}, Nothing},
		"it keeps under the ceiling":   {Situation{History: history(14, 5000, 5000), Tokens: 71_000, Ceiling: 70_000, MayCompact: true}, Clear},
		"it would hardly do so":        {Situation{History: history(11, 5000, 5000), Tokens: 71_000, Ceiling: 70_000, MayCompact: true}, Compact},
		"nothing can be cleared":       {Situation{Tokens: 71_000, Ceiling: 70_000, MayCompact: true}, Compact},
		"nor can the client compact":   {Situation{Tokens: 71_000, Ceiling: 70_000}, Nothing},
		"a summary takes what room is": {Situation{History: history(11, 500, 500), Tokens: 71_000, Ceiling: 70_000, Last: true}, Clear},
	} {
		if got := Decide(c.Situation); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
