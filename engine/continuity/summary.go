package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// seedWithKeptSteps starts the session that follows a compaction, for a caller that
// keeps its latest steps after the summary. Quoting those is part of the compaction,
// and no carry-over.
func (p *planner) seedWithKeptSteps() (*Plan, error) {
	plan, err := p.seed()
	if err == nil {
		plan.Carry = nil
	}
	return plan, err
}

// ask plans a compaction whose request does not bring the history in its own form.
// The session holds that, and needs only the question.
func (p *planner) ask() (*Plan, error) {
	was := p.State
	if p.setup.Model != was.Setup.Model || was.Prompts == 0 || was.Phase == Summarised {
		return p.seed() // the request has all that a new session needs
	}
	var cut *Step
	if p.leavesStepOut() { // the question has that step, with its results
		was = new(*was)
		was.Marks = slices.Clone(was.Marks)
		cut = was.takeBack(was.beforeStep(len(was.Steps)), original)
	}
	question := turn.Message(turn.User, p.req.Question)
	plan := &Plan{Move: Prompt, Launch: !was.warm || was.Setup.Search && p.req.Search.Barred, Cut: cut, Next: *was}
	next := &plan.Next
	next.Marks = slices.DeleteFunc(slices.Clone(was.Marks), func(m Mark) bool { return m.Prompt == owed })
	next.Marks = append(next.Marks, Mark{Kind: turn.User, Digest: digestItem(question), Prompt: owed, Aside: true})
	next.Tools, next.Phase, next.Pending, next.warm, next.Unbilled = slices.Clone(was.Tools), Unfinished, nil, true, false
	if plan.Launch { // with no tools, which the next request must notice
		next.Setup.Tools, next.Setup.Effort, next.Setup.Search, next.raw = p.setup.Tools, p.setup.Effort, false, rawSetup{}
	}
	plan.Tell = []Told{{question, len(next.Marks) - 1}}
	p.cutBack(plan)
	if p.checkAbilities(plan) != nil {
		return p.seed()
	}
	return plan, nil
}

// keepsAReply reports whether the history still starts with some of the model's work,
// as it does when only its end was summarised. A rewind serves that.
func (p *planner) keepsAReply() bool {
	return slices.ContainsFunc(p.matched, func(m Mark) bool { return (m.Kind == turn.Assistant || m.Kind == turn.Call) && m.Form == original })
}

// hasSummary also finds one that opens with the same words as the summary before it.
func (p *planner) hasSummary() bool {
	for i := range p.history {
		if it, _ := p.history[i].Get(); it.Cue == turn.Summary { // aligning has found any error
			return true
		}
	}
	return false
}
