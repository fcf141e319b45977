package control

import (
	"fmt"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// A Report is the doctor's findings. It holds no secret, address or
// conversation text, so it is safe to paste into a bug report.
type Report struct {
	Heading  string    `json:"heading"`
	Findings []Finding `json:"findings"`
}

// A Finding is the result of one check.
type Finding struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	// Fix and Remedy say what to do, unless the verdict is Passed.
	Fix    string      `json:"fix,omitzero"`
	Remedy turn.Remedy `json:"remedy,omitzero"`
}

// Verdict is how a check came out.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Caution Verdict = "note"
	Failed  Verdict = "FAIL"
)

// Healthy reports whether no check failed.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Verdict == Failed })
}

// String lays the report out as plain text.
func (r Report) String() string {
	var b strings.Builder
	b.WriteString(r.Heading + "\n\n")
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "%-4s  %s: %s\n", f.Verdict, f.Name, f.Detail)
		if fix := strings.TrimSpace(f.Fix + " " + f.Remedy.Sentence()); fix != "" {
			fmt.Fprintf(&b, "      %s\n", fix)
		}
	}
	return b.String()
}
