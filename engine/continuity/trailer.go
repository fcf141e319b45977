package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// noteTrailer deals with a client that ends each request in a message of its own, with nothing
// in its text to show that. It shows by being gone from the next, with the reply to it kept.
// The message that ends this request is then context too.
func (p *planner) noteTrailer() {
	if p.req.Traits.Known || !p.mayRewrite() || p.req.After != "" {
		return
	}
	at, lost := p.lostTrailer()
	if !lost {
		return
	}
	p.State = new(*p.State)
	p.State.Marks = slices.Clone(p.State.Marks)
	p.State.Marks[at].Loose = true
	last := len(p.history) - 1
	if before, _ := p.history[last-1].Get(); !before.Kind.FromModel() { // or else it is all that is asked
		p.history[last].Refine(func(it *turn.Item) {
			if it.Kind.IsMessage() {
				it.Cue, it.Loose = turn.Automatic, true
			}
		})
	}
}

// lostTrailer finds the mark ahead of the last reply, if the history has that reply right
// after what came before the mark.
func (p *planner) lostTrailer() (at int, lost bool) {
	marks := p.State.Marks
	at = len(marks) - 1
	for at >= 0 && marks[at].Kind.FromModel() {
		at--
	}
	if at < 1 || !marks[at].Kind.IsMessage() || marks[at].Blocks != "" || marks[at-1].Kind.FromModel() {
		return 0, false
	}
	for i := p.history.AfterModel() - 2; i >= 0; i-- {
		if it, _ := p.history[i].Get(); !it.Kind.FromModel() { // aligning reports any error
			return at, markOf(it, 0).rewrites(marks[at-1]) && digestItem(it) != marks[at].Digest
		}
	}
	return 0, false
}
