package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// A Step is one batch of calls that the model made.
type Step struct {
	Prompt int `json:"prompt"`
	// Call is the CLI's id for one of the calls, by which the step can be found
	// in its history. It is empty when there is none that is unique.
	Call string `json:"call"`
}

// A point is a place in the CLI's history, by how much stands before it. One
// prompt can hold hours of tool steps, so prompts alone are too coarse.
type point struct{ prompts, steps int }

func (s *State) end() point { return point{s.Prompts, len(s.Steps)} }

func (p point) earlier(other point) point {
	return point{min(p.prompts, other.prompts), min(p.steps, other.steps)}
}

// holds reports whether the model has seen a mark by this point.
func (p point) holds(m Mark) bool {
	return m.Prompt != owed && m.Prompt < p.prompts && m.Step <= p.steps
}

// beforePrompt is the point at which a prompt was sent.
func (s *State) beforePrompt(index int) point {
	steps := len(s.Steps)
	for steps > 0 && s.Steps[steps-1].Prompt >= index {
		steps--
	}
	return point{min(index, s.Prompts), steps}
}

// beforeStep is the point at which the model made a step, counted from 1.
func (s *State) beforeStep(step int) point { return point{s.Steps[step-1].Prompt + 1, step - 1} }

// before is the latest point that does not hold a mark.
func (s *State) before(m Mark) point {
	if m.Step > 0 && m.Step <= len(s.Steps) && s.Steps[m.Step-1].Prompt == m.Prompt {
		return s.beforeStep(m.Step)
	}
	return s.beforePrompt(m.Prompt)
}

// cutAt returns the step at which a prompt must be cut short to reach a point,
// or nil when dropping whole prompts gets there.
func (s *State) cutAt(p point) *Step {
	if p.steps < len(s.Steps) && s.Steps[p.steps].Prompt < p.prompts {
		return new(s.Steps[p.steps])
	}
	return nil
}

// DropNewest gives up the newest of the conversation to make room for a summary: what
// the model never took in, or else this many steps and prompts. It returns the
// step to cut at, if any, and false when nothing is left to give up.
func (s *State) DropNewest(count int) (cut *Step, ok bool) {
	if halved := s.halveQuotation(); halved {
		s.warm = false
		return nil, true
	}
	keep := s.end()
	unseen := slices.ContainsFunc(s.Marks, func(m Mark) bool { return m.Prompt == owed && !m.Aside })
	for ; !unseen && count > 0 && keep.prompts > 0; count-- {
		if keep.steps > 0 && s.Steps[keep.steps-1].Prompt == keep.prompts-1 && s.Steps[keep.steps-1].Call != "" {
			keep.steps--
		} else {
			keep = s.beforePrompt(keep.prompts - 1)
		}
	}
	if !unseen && keep == s.end() {
		return nil, false
	}
	for i, m := range s.Marks {
		if mark := &s.Marks[i]; m.Aside && !keep.holds(m) {
			mark.Prompt = owed
		} else if !keep.holds(m) {
			mark.Prompt, mark.Step = neverTold, 0
		}
	}
	cut = s.cutAt(keep)
	s.Prompts, s.Steps, s.warm = keep.prompts, s.Steps[:keep.steps], false
	return cut, true
}

// Shortened reports whether DropNewest has given up anything that is still in the
// caller's history.
func (s *State) Shortened() bool {
	return slices.ContainsFunc(s.Marks, func(m Mark) bool { return m.Prompt == neverTold && m.Kind != turn.Reasoning })
}

// takeBack owes the model all that came after a point, and returns the step to
// cut at, if any. A quotation keeps its form, and all else takes the one given.
func (s *State) takeBack(keep point, form Form) (cut *Step) {
	for i, m := range s.Marks {
		if mark := &s.Marks[i]; !keep.holds(m) && m.Prompt != owed {
			mark.Prompt, mark.Step, mark.Form = owed, 0, max(m.Form, form)
		}
	}
	cut = s.cutAt(keep)
	s.Phase, s.Prompts, s.Steps, s.warm = Unfinished, keep.prompts, s.Steps[:keep.steps], false
	return cut
}

// Recut deals with a reply that the caller got less of than the model wrote. The model is
// owed it as the caller has it. It returns the step to cut at, if any.
func (s *State) Recut() (cut *Step) {
	keep := s.beforePrompt(s.Prompts - 1)
	if n := len(s.Steps); n > keep.steps && s.Steps[n-1].Call != "" {
		keep = s.beforeStep(n)
	}
	return s.takeBack(keep, original)
}

// WithholdImages deals with a model call that xAI rejected. If it held images that this model
// has never taken, it puts a note in their place and reports true. It returns the
// step to cut at, if any.
func (s *State) WithholdImages() (cut *Step, ok bool) {
	keep := s.end()
	for i, m := range s.Marks {
		if m.Images == untried {
			s.Marks[i].Images, ok = rejected, true
			if m.Prompt >= 0 {
				keep = keep.earlier(s.before(m))
			}
		}
	}
	if !ok {
		return nil, false
	}
	return s.takeBack(keep, unwritten), true
}

// WithholdResults deals with a model call that xAI refused just after tool results, which
// would fail every later call too. It is like WithholdImages, for those results.
func (s *State) WithholdResults() (cut *Step, ok bool) {
	keep := s.end()
	for i := len(s.Marks) - 1; i >= 0 && !s.Marks[i].Kind.FromModel(); i-- {
		if m := s.Marks[i]; m.Kind == turn.Output && m.Form < withheld {
			s.Marks[i].Form, ok = withheld, true
			if m.Prompt >= 0 {
				keep = keep.earlier(s.before(m))
			}
		}
	}
	if !ok {
		return nil, false
	}
	return s.takeBack(keep, original), true
}
