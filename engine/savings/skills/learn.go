// Package skills learns, for each project, which variant of a failing command
// works, so that later conversations need not find out again. It calls no model.
package skills

import (
	"slices"
	"strings"

	"gateway/engine/savings/toolruns"
	"gateway/engine/turn"
)

// A Fix says that one way to start a command failed where another worked.
type Fix struct {
	Failed string `json:"failed"`
	Worked string `json:"worked"`
}

// Lesson words the fix for the model.
func (f Fix) Lesson() string { return "`" + f.Failed + "` fails; `" + f.Worked + "` works." }

// An Observation is what one request's new results show.
type Observation struct {
	Fixes []Fix
	// Worked are commands that succeeded, and Missing those that could not be
	// run at all.
	Worked, Missing []string
}

// Observe reads the newest results of a history.
func Observe(req *turn.Request) Observation {
	var o Observation
	for i, step := range toolruns.Fresh(req) {
		words := step.Words()
		switch {
		case len(words) == 0:
		case isMissing(step):
			o.Missing = append(o.Missing, strings.Join(words, " "))
		case step.ExitCode == "0":
			o.Worked = append(o.Worked, strings.Join(words, " "))
			if fix, ok := fixBefore(req, i, words); ok {
				o.Fixes = append(o.Fixes, fix)
			}
		}
	}
	return o
}

func isMissing(step toolruns.Step) bool { return step.ExitCode == "126" || step.ExitCode == "127" }

// isBroken leaves out a search that found nothing, and a command that the user
// would not allow: neither says anything about the project.
func isBroken(step toolruns.Step) bool {
	return isMissing(step) || step.Outcome == turn.Failed && step.ExitCode != "" && !step.OnlyLooks()
}

// fixBefore looks for the failure that a command put right. With an edit in
// between, the edit may deserve the credit.
func fixBefore(req *turn.Request, at int, worked []string) (Fix, bool) {
	const reach = 5
	seen := 0
	for step := range toolruns.Recent(req) {
		seen++
		if seen <= at+1 {
			continue
		}
		if fix, ok := variant(step.Words(), worked); ok && !step.Fresh && isBroken(step) {
			return fix, true
		}
		if seen > at+reach || !step.OnlyLooks() {
			break
		}
	}
	return Fix{}, false
}

// variant reports whether b is a with a launcher or flags added, or with another
// program. Arguments that both end in are left out, since they vary by task.
func variant(a, b []string) (Fix, bool) {
	if len(a) == 0 || slices.Equal(a, b) {
		return Fix{}, false
	}
	sameArguments := slices.Equal(a[1:], b[1:])
	renamed := sameArguments && (strings.Contains(b[0], a[0]) || strings.Contains(a[0], b[0]))
	sameSubcommand := sameArguments && len(a) > 1 && !isArgument(a[1])
	if !renamed && !sameSubcommand && !extends(a, b) {
		return Fix{}, false
	}
	a, b = dropSharedArguments(a, b, renamed)
	return Fix{Failed: strings.Join(a, " "), Worked: strings.Join(b, " ")}, fitToKeep(a) && fitToKeep(b)
}

func dropSharedArguments(a, b []string, all bool) (_, _ []string) {
	for len(a) > 1 && a[len(a)-1] == b[len(b)-1] && (all || slices.ContainsFunc(a[1:], isArgument)) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// isArgument tells a path or flag from a subcommand such as "test".
func isArgument(word string) bool {
	return strings.HasPrefix(word, "-") || strings.ContainsAny(word, "./=")
}

// extends reports whether b is a with words in front or flags among its own.
// Any other added word more likely picks out the part of the task that passes.
func extends(a, b []string) bool {
	start := slices.Index(b, a[0])
	if start < 0 {
		return false
	}
	for _, word := range b[start:] {
		if len(a) > 0 && a[0] == word {
			a = a[1:]
		} else if !strings.HasPrefix(word, "-") {
			return false
		}
	}
	return len(a) == 0
}

// contradicts reports whether the observation shows the fix to be wrong.
func (o Observation) contradicts(f Fix) bool {
	return slices.ContainsFunc(o.Worked, func(c string) bool { return startsWith(c, f.Failed) && !startsWith(c, f.Worked) }) ||
		slices.ContainsFunc(o.Missing, func(c string) bool { return startsWith(c, f.Worked) })
}

func startsWith(command, words string) bool {
	return strings.HasPrefix(strings.Join(strings.Fields(command), " ")+" ", words+" ")
}
