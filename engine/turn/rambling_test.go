package turn

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReplyRamblesOnceItRepeatsPastAnyUse(t *testing.T) {
	const never = 1 << 20
	same := func(passage string) func(int) string { return func(int) string { return passage } }
	for name, test := range map[string]struct {
		delta func(n int) string
		limit int
	}{
		"one sentence":        {same("Let me look again. "), maxRepeatedProse},
		"one word and a stop": {same("Wait. "), maxRepeatedProse},
		"with no stop":        {same("I will try that\n"), maxRepeatedProse},
		"in Chinese":          {same("让我再检查一下。"), maxRepeatedProse},
		"a paragraph":         {same(strings.Repeat("So it goes, ", 150) + "and then it stops. "), maxRepeatedProse},
		"two in turn":         {func(n int) string { return []string{"It is fine. ", "No, it is not. "}[n%2] }, maxRepeatedProse},
		"blank lines":         {same("\n"), maxRepeatedData},
		"equal rows":          {same("| not yet begun | nobody. |\n"), maxRepeatedData},
		"a table":             {func(n int) string { return fmt.Sprintf("| %d | not begun | nobody |\n", n) }, never},
		"numbered sentences":  {func(n int) string { return fmt.Sprintf("Step %d is done. ", n) }, never},
		"short runs":          {func(n int) string { return fmt.Sprint(n/500, " is done. ") }, never},
	} {
		r, size := NewReply(), 0
		for n := 0; size < never && !r.Rambling(); n++ {
			r.Say(Reasoning, test.delta(n))
			size += len(test.delta(n))
		}
		if size < test.limit || size > test.limit+2*maxPeriod {
			t.Errorf("%s was stopped after %d bytes, want about %d", name, size, test.limit)
		}
	}
}

func FuzzRambles(f *testing.F) {
	f.Add("start", "Again. ")
	f.Fuzz(func(t *testing.T, start, passage string) {
		if passage == "" || len(passage) > maxPeriod {
			t.Skip()
		}
		if text := start + strings.Repeat(passage, maxRepeatedData/len(passage)+1); !rambles(text) {
			t.Errorf("%q is not seen to repeat", passage)
		}
	})
}
