package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// plan works out what a move must tell the model when its history is kept up
// to a point, and the state that it leads to.
func (p *planner) plan(move Move, keep point) (*Plan, error) {
	keep = keep.earlier(p.limit)
	plan := &Plan{Move: move, Cut: p.state.cutAt(keep), Next: State{
		Setup: p.state.Setup, raw: p.state.raw, warm: true,
		Phase: Unfinished, Prompts: keep.prompts, Steps: slices.Clip(p.state.Steps[:keep.steps]),
		Schema: digestOptional(p.req.Schema), Turn: digestOptional(p.req.Turn),
		Marks: p.matched, Tools: slices.Clone(p.state.Tools),
	}}
	for _, it := range p.tail {
		raw := p.history[len(plan.Next.Marks)].Sum()
		plan.Next.Marks = append(plan.Next.Marks, Mark{Kind: it.Kind, Digest: digestItem(it), Prompt: owed, raw: raw})
	}
	if n := len(plan.Next.Marks); p.req.Purpose == turn.Compaction && n > 0 {
		plan.Next.Marks[n-1].Aside = true
	}
	if err := p.tell(plan); err != nil {
		return nil, err
	}
	if p.req.Purpose != turn.Compaction && plan.Next.Shortened() {
		// The model lacks what an unfinished compaction gave up. This makes Codex compact again.
		return nil, turn.Fail(turn.ContextFull)
	}
	if move == Deliver {
		return plan, nil // a changed setup waits for the end of the turn
	}
	return plan, p.adoptSetup(plan)
}

// tell lists the items that the standing history does not hold.
func (p *planner) tell(plan *Plan) error {
	for i := range plan.Next.Marks {
		mark := &plan.Next.Marks[i]
		if plan.Next.end().holds(*mark) {
			continue
		}
		mark.Prompt, mark.Step = owed, 0
		it, err := p.history[i].Get()
		if err != nil {
			return err
		}
		if it.Kind == turn.Output {
			it.Tool = p.toolOf(it.CallID, i)
		}
		if it.Kind != turn.Reasoning && it.Kind != turn.Foreign && it.Kind != turn.Blank {
			plan.Tell = append(plan.Tell, Told{it, i})
		}
	}
	return nil
}

// toolOf finds the tool of a call that comes before history[at].
func (p *planner) toolOf(callID string, at int) turn.ToolName {
	for i := at - 1; i >= 0; i-- {
		if it, _ := p.history[i].Get(); it.Kind == turn.Call && it.CallID == callID {
			return it.Tool
		}
	}
	return turn.ToolName{}
}

// adoptSetup takes on the request's model, effort, instructions and tools.
func (p *planner) adoptSetup(plan *Plan) error {
	was, next := p.state.Setup, &plan.Next
	summarising := p.req.Purpose == turn.Compaction
	cold := !p.state.warm || plan.Cut != nil // a step can be cut only on disk
	rest := p.setup
	rest.Tools = was.Tools
	if summarising && !cold && rest == was {
		return nil // a compaction offers no tools, and that is no change
	}
	next.Setup, next.raw = p.setup, p.raw
	plan.Launch = plan.Move == Seed || cold || p.setup != was
	plan.Reinstruct = plan.Move == Seed || p.setup.Model != was.Model || p.setup.Instructions != was.Instructions

	known := slices.DeleteFunc(next.Tools, func(m Mark) bool { return m.Prompt == owed || m.Prompt >= next.Prompts })
	if !plan.Reinstruct && (summarising || p.setup.Tools == was.Tools && len(known) == len(p.state.Tools)) {
		next.Tools = known
		return nil
	}
	tools, err := p.req.Tools.Get()
	if plan.Reinstruct {
		next.Tools, _ = markTools(tools, nil, neverTold)
	} else {
		next.Tools, plan.Announce = markTools(tools, known, owed)
	}
	return err
}
