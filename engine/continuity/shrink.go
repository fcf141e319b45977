package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// An edit drops the end of a history, and a client's own compaction drops its start.

// A shrinking is how a history that lost its start lies beside the marks.
type shrinking struct {
	// item is the index of the model's last in the history, and mark that of its mark.
	item, mark int
	// summarised is set if a message that is new stands ahead of it.
	summarised bool
}

// shrunkTo reports whether a history ends in the model's latest work, with less before it.
// One reply may have followed, which was the summary.
func (s *State) shrunkTo(history turn.History) (sh shrinking, shrunk bool) {
	if sh.item = history.AfterModel() - 1; sh.item < 0 {
		return sh, false
	}
	last, _ := history[sh.item].Get() // aligning reports any error
	if sh.mark = s.findLatest(markOf(last, 0)); sh.mark < 0 {
		return sh, false
	}
	had, has := map[Digest]bool{}, 0
	for _, m := range s.Marks {
		had[m.gist()] = true
	}
	for i := range sh.item {
		it, _ := history[i].Get()
		mark := markOf(it, 0)
		sh.summarised = sh.summarised || !had[mark.gist()] && it.Kind != turn.Reasoning
		if mark.counts() {
			has++
		}
	}
	return sh, has < countMarks(s.Marks[:sh.mark])
}

// counts leaves out what comes and goes anyway.
func (m Mark) counts() bool { return m.Kind != turn.Reasoning && !m.Loose }

func countMarks(marks []Mark) (n int) {
	for _, m := range marks {
		if m.counts() {
			n++
		}
	}
	return n
}

// findLatest finds a mark in the model's last two replies, or returns -1.
func (s *State) findLatest(mark Mark) int {
	replies, replying := 0, false
	for i, m := range slices.Backward(s.Marks) {
		if m.Kind.FromModel() && !replying {
			replies++
		}
		if replying = m.Kind.FromModel(); replies > 2 {
			break
		}
		if mark.rewrites(m) {
			return i
		}
	}
	return -1
}

// ShrunkTo reports whether a request's history is what is left of the state's after a compaction.
func (s *State) ShrunkTo(req *turn.Request) bool {
	_, start, _ := Instructions(req) // the planner reports any error
	_, shrunk := s.shrunkTo(req.History[start:])
	return shrunk
}

// findShrinking looks for one where aligning has failed short of the model's last work.
func (p *planner) findShrinking() (shrinking, bool) {
	if !p.mayRewrite() || p.Rules == forking || p.req.Purpose != turn.Ordinary || p.history.AfterModel() <= len(p.matched) {
		return shrinking{}, false
	}
	return p.State.shrunkTo(p.history)
}

// followShrunk starts a session with what a compaction has left, which needs nobody's consent.
// A window that slides would cost as much at each step. So from the second time for one message,
// the session keeps what the client drops, until a summary halves the history or room runs out.
func (p *planner) followShrunk(sh shrinking) (*Plan, error) {
	halved := sh.summarised && 2*sh.item <= sh.mark
	if message := newestGroup(p.history).name(p.history); p.carriedFor(message) && !halved && !p.Crowded {
		return p.keepDropped(sh)
	}
	plan, err := p.seedWithKeptSteps()
	if err == nil {
		plan.Next.Carried = plan.Next.Message
	}
	return plan, err
}

// keepDropped goes on as if the history still had its start. Its older items count as told
// under the first prompt, so that an edit among them starts over.
func (p *planner) keepDropped(sh shrinking) (plan *Plan, err error) {
	state := new(*p.State)
	state.Marks = make([]Mark, sh.item, sh.item+len(p.State.Marks)-sh.mark)
	for i := range state.Marks {
		it, _ := p.history[i].Get() // aligning has found any error
		state.Marks[i] = markOf(it, 0)
		state.Marks[i].Form = retold
	}
	state.Marks, state.Replies = append(state.Marks, p.State.Marks[sh.mark:]...), nil
	p.State = state
	if err := p.align(); err != nil {
		return nil, err
	}
	p.unanswered = p.findUnanswered()
	return p.goOn()
}
