package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// A Transcript is an outline of what the CLI has written down of a session.
type Transcript struct {
	// Prompts are there by their indexes. Those under which the model spoke are in
	// Answered, and in Finished too if its last words called no tool.
	Prompts, Answered, Finished map[int]bool
	// Calls are the CLI's ids of the tool calls.
	Calls map[string]bool
}

// Holds reports whether a transcript has all that the state counts on, apart from
// the end of the newest prompt, which FallBack can fix.
func (t Transcript) Holds(s *State) bool {
	newest := s.Prompts - 1
	for _, m := range s.Marks {
		if m.Prompt >= 0 && m.Prompt < newest && (!t.Prompts[m.Prompt] || m.isOwnAnswer() && !t.Answered[m.Prompt]) {
			return false
		}
	}
	return !slices.ContainsFunc(s.Steps[:t.stepsWritten(s)], t.lacks)
}

func (m Mark) isOwnAnswer() bool { return m.Kind == turn.Assistant && m.Form == original }

func (t Transcript) lacks(step Step) bool { return step.Call != "" && !t.Calls[step.Call] }

// stepsWritten counts a state's steps, less the missing ones at the end of its
// newest prompt.
func (t Transcript) stepsWritten(s *State) int {
	steps := len(s.Steps)
	for steps > 0 && s.Steps[steps-1].Prompt == s.Prompts-1 && t.lacks(s.Steps[steps-1]) {
		steps--
	}
	return steps
}

// FallBack deals with a CLI that stopped before it had written down the end of
// the newest prompt: it owes the model all from the last step that is there. It
// returns that step, to cut at, and whether anything was missing.
func (s *State) FallBack(t Transcript) (cut *Step, missing bool) {
	newest, steps := s.Prompts-1, t.stepsWritten(s)
	if newest < 0 || s.Phase == Summarised {
		return nil, false
	}
	last := Mark{}
	if len(s.Marks) > 0 {
		last = s.Marks[len(s.Marks)-1]
	}
	lacksAnswer := s.Phase == Idle && last.isOwnAnswer() && last.Prompt == newest && !t.Finished[newest]
	if t.Prompts[newest] && steps == len(s.Steps) && !lacksAnswer {
		return nil, false
	}
	keep := s.beforePrompt(newest)
	if steps > keep.steps && s.Steps[steps-1].Call != "" {
		keep = s.beforeStep(steps)
	}
	return s.takeBack(keep, unwritten), true
}
