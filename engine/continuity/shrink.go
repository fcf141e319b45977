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
	// has and had are what stands ahead of those.
	has, had extent
	// summarised is set if something new stands ahead of the model's last words.
	summarised bool
}

// An extent is the size of some of a history.
type extent struct{ items, tokens int }

func extentOf(marks []Mark) (e extent) {
	for _, m := range marks {
		if m.counts() {
			e.items, e.tokens = e.items+1, e.tokens+m.Tokens
		}
	}
	return e
}

// counts leaves out what comes and goes anyway.
func (m Mark) counts() bool { return m.Kind != turn.Reasoning && !m.Loose }

// slides reports whether the history has only lost a little, as a window does that moves on.
func (sh shrinking) slides() bool { return !sh.summarised && 3*sh.has.items > 2*sh.had.items }

func (sh shrinking) halved() bool {
	return sh.summarised && (2*sh.has.items <= sh.had.items || 2*sh.has.tokens <= sh.had.tokens)
}

// shrunkTo reports whether a history ends in the model's latest work, with less before it. The
// model may have written the summary since, and the client may have added a line in its role.
func (s *State) shrunkTo(history turn.History) (sh shrinking, shrunk bool) {
	marks := make([]Mark, history.AfterModel())
	for i := range marks {
		it, _ := history[i].Get() // aligning reports any error
		marks[i] = markOf(it, 0)
	}
	if sh.item, sh.mark = s.findLatest(marks); sh.mark < 0 {
		return sh, false
	}
	now, before := marks[:sh.item], s.Marks[:sh.mark]
	known := map[Digest]bool{}
	for _, m := range s.Marks {
		known[m.gist()] = true
	}
	sh.has, sh.had = extentOf(now), extentOf(before)
	sh.summarised = slices.ContainsFunc(marks, func(m Mark) bool { return m.Kind != turn.Reasoning && !known[m.gist()] })
	if !sh.summarised && !lostOnlyItsStart(now, before) {
		return sh, false
	}
	return sh, sh.has.items < sh.had.items || sh.halved()
}

// findLatest finds the last of a history's marks, or the model's item before that, in the
// state's last two replies. It returns both indexes, or -1.
func (s *State) findLatest(history []Mark) (item, mark int) {
	for item = len(history) - 1; item >= 0; item-- {
		if !history[item].Kind.FromModel() {
			continue
		}
		if mark = s.findInLastReplies(history[item]); mark >= 0 || item < len(history)-1 {
			return item, mark
		}
	}
	return -1, -1
}

func (s *State) findInLastReplies(mark Mark) int {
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

// lostOnlyItsStart allows for the opening messages being kept. Whoever keeps an early reply too,
// and drops a later one, has edited the history.
func lostOnlyItsStart(now, before []Mark) bool {
	skip := func(m Mark) bool { return !m.counts() }
	now, before = slices.DeleteFunc(slices.Clone(now), skip), slices.DeleteFunc(slices.Clone(before), skip)
	for len(now) > 0 && len(before) > 0 && now[len(now)-1].gist() == before[len(before)-1].gist() {
		now, before = now[:len(now)-1], before[:len(before)-1]
	}
	return !slices.ContainsFunc(now, func(m Mark) bool { return m.Kind.FromModel() })
}

// ShrunkTo reports whether a request's history is what is left of the state's, and whether
// the state's own session would serve it.
func (s *State) ShrunkTo(req *turn.Request) (shrunk, inPlace bool) {
	instructions, start, _ := Instructions(req) // the planner reports any error
	sh, shrunk := s.shrunkTo(req.History[start:])
	return shrunk, shrunk && sh.slides() && digest(instructions) == s.Setup.Instructions
}

// findShrinking looks for one where aligning has failed short of the model's last work.
func (p *planner) findShrinking() (shrinking, bool) {
	copied := p.Rules == forking && p.req.Nameless == "" // perhaps without its steps
	if !p.mayRewrite() || copied || p.req.Purpose != turn.Ordinary || p.history.AfterModel() <= len(p.matched) {
		return shrinking{}, false
	}
	return p.State.shrunkTo(p.history)
}

// followShrunk starts a session with what a compaction has left, which needs nobody's consent.
// A window that slides would cost as much at each step, so there the session keeps what the client
// drops until room runs out. So it does from the second time for one message, unless that halves it.
func (p *planner) followShrunk(sh shrinking) (*Plan, error) {
	again := p.carriedFor(newestGroup(p.history).name(p.history)) && !sh.halved()
	if (sh.slides() || again) && !p.Crowded && p.Rules != forking {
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

// keptOnlySummary recognises a compaction that has left one text in the model's role, and no step.
func (p *planner) keptOnlySummary() bool {
	if !p.mayRewrite() || len(p.history) >= len(p.State.Marks) {
		return false
	}
	end := p.history.AfterModel()
	return end > 0 && p.history[:end-1].AfterModel() == 0 && !slices.ContainsFunc(p.tail, func(it turn.Item) bool { return it.Kind == turn.Call })
}
