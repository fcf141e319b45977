// Package skills learns, for each project, which variant of a failing command
// works, so that later conversations need not find out again. It calls no model.
package skills

import (
	"regexp"
	"slices"
	"strings"

	"gateway/engine/steps"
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
func Observe(history turn.History) Observation {
	var o Observation
	for i, step := range steps.Fresh(history) {
		switch {
		case step.Command == "":
		case step.ExitCode == "126" || step.ExitCode == "127":
			o.Missing = append(o.Missing, step.Command)
		case step.ExitCode == "0":
			o.Worked = append(o.Worked, step.Command)
			if fix, ok := fixBefore(history, i, step.Command); ok {
				o.Fixes = append(o.Fixes, fix)
			}
		}
	}
	return o
}

// fixBefore looks for the failure that a command put right. With an edit in
// between, the edit may deserve the credit.
func fixBefore(history turn.History, at int, worked string) (Fix, bool) {
	const reach = 5
	seen := 0
	for step := range steps.Recent(history) {
		if seen++; seen <= at+1 || step.Fresh {
			continue
		}
		if fix, ok := variant(step.Command, worked); ok && step.Outcome == steps.Failed {
			return fix, true
		}
		if seen > at+reach || !step.OnlyLooks() {
			break
		}
	}
	return Fix{}, false
}

// variant reports whether worked is failed with words added, or with another
// program. Arguments that both end in are left out, since they vary by task.
func variant(failed, worked string) (Fix, bool) {
	a, b := strings.Fields(failed), strings.Fields(worked)
	if len(a) == 0 || slices.Equal(a, b) || !fitToKeep(failed) || !fitToKeep(worked) {
		return Fix{}, false
	}
	akin := strings.Contains(b[0], a[0]) || strings.Contains(a[0], b[0])
	otherProgram := slices.Equal(a[1:], b[1:]) && (akin || len(a) > 1 && !isArgument(a[1]))
	if !otherProgram && !isSubsequence(a, b) {
		return Fix{}, false
	}
	for len(a) > 1 && a[len(a)-1] == b[len(b)-1] && (otherProgram && akin || slices.ContainsFunc(a[1:], isArgument)) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return Fix{Failed: strings.Join(a, " "), Worked: strings.Join(b, " ")}, true
}

// isArgument tells a path or flag from a subcommand such as "test".
func isArgument(word string) bool {
	return strings.HasPrefix(word, "-") || strings.ContainsAny(word, "./=")
}

func isSubsequence(a, b []string) bool {
	for _, word := range b {
		if len(a) > 0 && a[0] == word {
			a = a[1:]
		}
	}
	return len(a) == 0
}

var (
	// Quotes, pipes, URLs' "@" and the like all fall outside this.
	plainCommand = regexp.MustCompile(`^[A-Za-z0-9 _./=+,-]{1,120}$`)
	secretLike   = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|bearer|cred|cookie|login|sudo|[a-z0-9_+=-]{20}|\s-[pua]`)
	assignment   = regexp.MustCompile(`=[^\s]{6}|[A-Za-z]\d+[A-Za-z]+\d`)
)

// fitToKeep errs on the side of forgetting.
func fitToKeep(command string) bool {
	return plainCommand.MatchString(command) && !secretLike.MatchString(command) && !assignment.MatchString(command)
}

// contradicts reports whether the observation shows the fix to be wrong.
func (o Observation) contradicts(f Fix) bool {
	return slices.ContainsFunc(o.Worked, func(c string) bool { return startsWith(c, f.Failed) && !startsWith(c, f.Worked) }) ||
		slices.ContainsFunc(o.Missing, func(c string) bool { return startsWith(c, f.Worked) })
}

func startsWith(command, words string) bool {
	return strings.HasPrefix(strings.Join(strings.Fields(command), " ")+" ", words+" ")
}
