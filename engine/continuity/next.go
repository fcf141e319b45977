package continuity

import (
	"cmp"
	"slices"

	"gateway/engine/turn"
)

// plan works out what a move must tell the model when its history is kept up
// to a point, and the state that it leads to.
func (p *planner) plan(move Move, keep point) (*Plan, error) {
	keep = keep.earlier(p.limit)
	was := p.State
	plan := &Plan{Move: move, Spoke: p.spoke, Next: State{
		Setup: was.Setup, raw: was.raw, warm: true,
		Phase: Unfinished, Prompts: keep.prompts, Steps: slices.Clip(was.Steps[:keep.steps]),
		Schema: digestOptional(p.req.Schema), Turn: digestOptional(p.req.Turn),
		Marks: p.matched, Tools: slices.Clone(was.Tools),
	}}
	p.noteMessage(&plan.Next)
	if p.req.Purpose == turn.Compaction && (was.Stopped || was.Calls > 0) { // it does not begin the next turn
		plan.Next.Turn = was.Turn
	}
	plan.Next.Replies = slices.DeleteFunc(slices.Clone(was.Replies), func(r Reply) bool { return r.Marks > len(p.matched) })
	p.markTail(&plan.Next)
	p.quote(plan)
	if n := len(plan.Next.Marks); p.req.Purpose == turn.Compaction && n > 0 {
		plan.Next.Marks[n-1].Aside = true
	}
	if err := p.tell(plan); err != nil {
		return nil, err
	}
	p.tellContext(plan)
	if p.req.Purpose != turn.Compaction && plan.Next.Shortened() {
		// The model lacks what an unfinished compaction gave up. This makes the client compact again.
		return nil, turn.ErrContextFull
	}
	if move == Deliver {
		return plan, nil // a changed setup waits for the end of the turn
	}
	plan.Cut = was.cutAt(keep)
	err := p.adoptSetup(plan)
	if move == Prompt {
		p.cutBack(plan)
	}
	return plan, err
}

// markTail adds the marks of what is new.
func (p *planner) markTail(next *State) {
	for i, m := range next.Marks {
		if m.Images == accepted && p.setup.Model != p.State.Setup.Model {
			next.Marks[i].Images = untried
		}
	}
	moved := slices.DeleteFunc(slices.Clone(p.missing), func(m Mark) bool { return !m.Loose })
	for _, it := range p.tail {
		at := len(next.Marks)
		mark := markOf(it, owed)
		if turn.HasAttachment(it.Parts) {
			mark.Images = untried
		}
		if i := slices.IndexFunc(moved, func(m Mark) bool { return m.Digest == mark.Digest }); i >= 0 {
			mark, moved = moved[i], slices.Delete(moved, i, i+1)
		}
		mark.raw = p.history[at].Sum()
		next.Marks = append(next.Marks, mark)
	}
}

// cutBack says how the CLI's history is brought into line with the plan.
func (p *planner) cutBack(plan *Plan) {
	stoppedInMidTurn := plan.Launch && p.State.Phase == Unfinished
	plan.Fork = p.Rules == forking
	plan.Rewind = plan.Next.Prompts < p.State.Prompts
	plan.Realign = plan.Rewind || plan.Fork || plan.Cut != nil || stoppedInMidTurn
	switch {
	case plan.Fork || plan.Cut != nil:
		plan.Trim = new(plan.Next.Prompts)
	case stoppedInMidTurn:
		plan.Trim = new(p.State.Prompts)
	}
}

// tell lists the items that the standing history does not hold.
func (p *planner) tell(plan *Plan) error {
	again := 0 // tokens that the model has been given once already
	for i := range plan.Next.Marks {
		mark := &plan.Next.Marks[i]
		if plan.Next.end().holds(*mark) {
			continue
		}
		it, err := p.toTell(i, *mark)
		if err != nil {
			return err
		}
		repeated := p.paidFor(*mark, i)
		mark.owe(it.Kind)
		if it.Kind == turn.Reasoning || it.Kind == turn.Foreign || it.Kind == turn.Blank || mark.Form == omitted {
			continue
		}
		if it.Kind == turn.Output {
			it.Tool = p.toolOf(it.CallID, i)
		}
		it = mark.shape(it)
		plan.Tell = append(plan.Tell, Told{it, i})
		if repeated {
			again += it.Tokens()
		}
	}
	// Saying a little again is part of any rewind. A lot needs the user's consent.
	if again > max(p.Free, smallRepeat) {
		plan.Carry = cmp.Or(plan.Carry, new(Carry))
		plan.Carry.Tokens += again
	}
	return nil
}

// toTell returns the item at i, unless the request only names it.
func (p *planner) toTell(i int, mark Mark) (turn.Item, error) {
	switch it, err := p.history[i].Get(); {
	case i < p.unsent && (mark.Prompt >= 0 || mark.Form == unwritten):
		return it, turn.ErrNeedsHistory
	case it.Ref != "" && it.Kind != turn.Reasoning:
		return it, errReference(it.Ref)
	default:
		return it, err
	}
}

// paidFor reports whether telling the item at i gives it to the model a second time. A
// quotation that xAI turned down was not paid for. One that was cancelled may have been.
func (p *planner) paidFor(mark Mark, i int) bool {
	sentBefore := mark.Prompt >= 0 || i < len(p.matched) && !p.State.Unbilled
	return mark.Form == unwritten || mark.Form >= quoted && sentBefore
}

// owe puts an item into the next prompt, where the model's own words can only be retold.
func (m *Mark) owe(kind turn.Kind) {
	m.Prompt, m.Step = owed, 0
	if m.Form == unwritten || m.Form == original && kind.FromModel() {
		m.Form = retold
	}
}

// toolOf finds the tool of a call that comes shortly before history[at].
func (p *planner) toolOf(callID string, at int) turn.ToolName {
	const reach = 2048 // twice the largest batch
	for i := at - 1; i >= max(at-reach, 0); i-- {
		if it, _ := p.history[i].Get(); it.Kind == turn.Call && it.CallID == callID {
			return it.Tool
		}
	}
	return turn.ToolName{}
}

// adoptSetup takes on the request's model, effort, instructions and tools.
func (p *planner) adoptSetup(plan *Plan) error {
	was, next := p.State.Setup, &plan.Next
	summarising := p.req.Purpose == turn.Compaction
	cold := !p.State.warm || plan.Cut != nil // a step can be cut only on disk
	if summarising && !cold && p.summarisesInPlace() {
		return nil
	}
	next.Setup, next.raw = p.setup, p.raw
	plan.Launch = plan.Move == Seed || cold || p.setup != was
	plan.Reinstruct = plan.Move == Seed || p.setup.Model != was.Model || p.setup.Instructions != was.Instructions

	known := slices.DeleteFunc(next.Tools, func(m Mark) bool { return m.Prompt == owed || m.Prompt >= next.Prompts })
	if !plan.Reinstruct && (summarising || p.setup.Tools == was.Tools && len(known) == len(p.State.Tools)) {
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
