package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/turn"
)

var missCauses = map[turn.Miss]string{
	turn.AfterPause: "a pause", turn.AfterModelChange: "a change of model", turn.AfterInstructions: "new instructions",
	turn.AfterCarryOver: "a carry-over", turn.AfterClearing: "a clearing", turn.AfterCompaction: "a compaction", turn.AfterEdit: "an edit",
}

// Misses is such as "a pause, a clearing (3 times)".
func Misses(misses []turn.Miss) string {
	var causes []string
	counts := map[turn.Miss]int{}
	for _, miss := range misses {
		counts[miss]++
	}
	for i, miss := range misses {
		cause := cmp.Or(missCauses[miss], "cause unknown")
		if counts[miss] > 1 {
			cause += fmt.Sprintf(" (%d times)", counts[miss])
		}
		if slices.Index(misses, miss) == i {
			causes = append(causes, cause)
		}
	}
	return strings.Join(causes, ", ")
}
