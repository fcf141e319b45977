// Package loopguard notices a turn that keeps meeting the same failure. It
// keeps no state, calls no model and never stops a turn: it only reads the
// history that a request brings.
package loopguard

import (
	"regexp"
	"slices"

	"gateway/engine/savings/toolruns"
	"gateway/engine/turn"
)

// Note goes with the result that completes a loop.
const Note = "This has now failed three times in the same way, with nothing changed in between. " +
	"Do not run it again: try another approach, or tell the user what is in the way."

// How many equal failures earn the note, and how many more mean it did not help.
const (
	noteAt  = 3
	stuckAt = 5
)

// Verdict is what a request's newest results call for.
type Verdict uint8

// The verdicts.
const (
	Fine    Verdict = iota
	Looping         // add Note
	Stuck           // tell the user
)

// waits matches a command that lets time pass, which is a change in itself.
var waits = regexp.MustCompile(`\b(?:sleep|wait|timeout|watch)\b`)

// Inspect judges the results that a history ends in.
func Inspect(req *turn.Request) Verdict {
	fresh := toolruns.Fresh(req)
	if !slices.ContainsFunc(fresh, isFailure) {
		return Fine
	}
	recent, verdict := slices.Collect(toolruns.Recent(req)), Fine
	for i, step := range fresh {
		if !isFailure(step) {
			if !step.OnlyLooks() { // it may have fixed the failures before it
				break
			}
			continue
		}
		switch repeats(recent[i:]) {
		case noteAt:
			verdict = max(verdict, Looping)
		case stuckAt:
			verdict = Stuck
		}
	}
	return verdict
}

func isFailure(s toolruns.Step) bool {
	return s.Outcome == turn.Failed && !waits.MatchString(s.Command)
}

// repeats counts how often the first step has failed alike, going back to the
// last step that may have changed something. It stops counting past stuckAt.
func repeats(recent []toolruns.Step) int {
	failure, result, count := recent[0], "", 1
	for i, step := range recent[1:] {
		if step.Action != failure.Action {
			if !step.OnlyLooks() && !failsAgain(recent, i+1) {
				break
			}
			continue
		}
		if result == "" {
			result = failure.Result()
		}
		if step.Outcome != turn.Failed || step.Result() != result {
			break
		}
		count++
		if count > stuckAt {
			break
		}
	}
	return count
}

// failsAgain reports whether a step is itself a failure that recurs, as when
// the model goes back and forth between two commands.
func failsAgain(recent []toolruns.Step, at int) bool {
	step := recent[at]
	if !isFailure(step) {
		return false
	}
	result := step.Result()
	for i, other := range recent {
		if i != at && other.Action == step.Action && other.Result() == result {
			return true
		}
	}
	return false
}

// Progressing reports whether a run of identical calls is getting somewhere:
// the command is still running, or its last few results differ.
func Progressing(req *turn.Request) bool {
	var latest []string
	for step := range toolruns.Recent(req) {
		if len(latest) == 0 && step.Outcome == turn.Running {
			return true
		}
		latest = append(latest, step.Result())
		if len(latest) == 6 {
			break
		}
	}
	return len(slices.Compact(latest)) > 1
}
