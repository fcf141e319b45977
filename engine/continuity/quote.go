package continuity

import (
	"slices"

	"gateway/engine/turn"
)

const (
	// windowShare is the percentage of the context that a quotation may fill. The
	// rest is for instructions, tools, the answer, and the error of our estimate.
	windowShare = 70
	// maxQuotedBytes keeps a history full of images within what one prompt may hold.
	maxQuotedBytes = 12 << 20
	// smallRepeat is the most tokens that count as the ordinary cost of a rewind.
	smallRepeat = 20_000
)

// What stands in for content that the model is not given.
const (
	leftOut       = "[This output was left out to save room.]"
	refusedOutput = "[This output was left out, because xAI refused the request that held it.]"
	rejectedImage = "[An image was left out here, because xAI rejected it. Tell the user if it matters.]"
)

// weight is Tokens, or more if the item's bytes would fill a prompt sooner than
// its tokens fill this much room.
func weight(it turn.Item, room int) int {
	size := 0
	for _, p := range it.Parts {
		if p.Attachment != nil {
			size += len(p.Attachment.Base64)
		}
	}
	return max(it.Tokens(), size*room/maxQuotedBytes)
}

// lastForeign finds the last item that comes of a model's work elsewhere, or -1.
func lastForeign(items []turn.Item) int {
	last, calls := -1, map[string]bool{}
	for i, it := range items {
		switch {
		case it.Kind == turn.Call:
			last, calls[it.CallID] = i, true
		case it.Kind == turn.Foreign, it.Kind == turn.Output && calls[it.CallID]:
			last = i
		case it.Kind == turn.Assistant && it.Cue != turn.Partial && (i == 0 || !isReview(items[i-1], it)):
			last = i
		}
	}
	return last
}

// quote marks the part of the tail that is history, makes it fit, and sizes it.
func (p *planner) quote(plan *Plan) {
	last := lastForeign(p.tail)
	if last < 0 {
		return
	}
	items, marks := p.tail[:last+1], plan.Next.Marks[len(p.matched):][:last+1]
	opening := true // what the client says ahead of the user counts as instructions
	for i, it := range items {
		opening = opening && plan.Move == Seed && it.Kind.IsMessage() && !isUsers(it)
		if !opening && it.Kind != turn.Reasoning && it.Kind != turn.Blank {
			marks[i].Form = quoted
		}
	}
	plan.Carry = &Carry{Trimmed: p.fit(items, marks)}
	for i, it := range items {
		if marks[i].Form == quoted || marks[i].Form == emptied {
			plan.Carry.Tokens += marks[i].shape(it).Tokens()
		}
	}
}

// fit gives up the oldest tool outputs, and then the oldest turns, until the tail
// has room. It reports whether anything had to go.
func (p *planner) fit(items []turn.Item, marks []Mark) (trimmed bool) {
	room := p.Window * windowShare / 100
	excess := -room
	for _, it := range p.tail {
		if it.Kind != turn.Reasoning {
			excess += weight(it, room)
		}
	}
	if p.Window == 0 || excess <= 0 {
		return false
	}
	for i, it := range items {
		if saved := weight(it, room) - turn.Message(turn.Output, leftOut).Tokens(); excess > 0 && it.Kind == turn.Output && saved > 0 {
			marks[i].Form, excess = emptied, excess-saved
		}
	}
	omitOldest(items, marks, excess, room)
	return true
}

func omitOldest(items []turn.Item, marks []Mark, excess, room int) {
	lastTurn := 0
	for i, it := range items {
		if isUsers(it) {
			lastTurn = i
		}
	}
	for i, it := range items {
		// Turns go whole, but for the last, which keeps its question and its newest steps.
		if excess <= 0 && (isUsers(it) || i > lastTurn && it.Kind != turn.Output) {
			break
		}
		if marks[i].Form != original && (i != lastTurn || weight(it, room) > room/2) {
			excess -= weight(marks[i].shape(it), room)
			marks[i].Form = omitted
		}
	}
}

// shape returns an item in the mark's form.
func (m Mark) shape(it turn.Item) turn.Item {
	switch {
	case m.Form == emptied:
		it.Parts = []turn.Part{{Text: leftOut}}
	case m.Form == withheld:
		it.Parts = []turn.Part{{Text: refusedOutput}}
	case m.Form == quoted && it.Kind == turn.User && it.Cue != turn.Summary:
		it.Cue = turn.Earlier
	}
	if m.Images == rejected {
		it.Parts = slices.Clone(it.Parts)
		for i, p := range it.Parts {
			if p.Attachment != nil {
				it.Parts[i] = turn.Part{Text: rejectedImage}
			}
		}
	}
	return it
}

// halveQuotation gives up the older half of a quotation that the model has yet to
// take in, and reports whether there was one.
func (s *State) halveQuotation() bool {
	var waiting []*Mark
	for i, m := range s.Marks {
		if m.Prompt == owed && (m.Form == quoted || m.Form == emptied) {
			waiting = append(waiting, &s.Marks[i])
		}
	}
	for _, m := range waiting[:(len(waiting)+1)/2] {
		m.Form = omitted
	}
	return len(waiting) > 0
}

// Abridged reports whether any of the quotation that the plan tells was left out.
func (p *Plan) Abridged() bool {
	return slices.ContainsFunc(p.Next.Marks, func(m Mark) bool { return m.Prompt == owed && m.Form > quoted })
}

// Quotes reports whether the plan tells a quotation.
func (p *Plan) Quotes() bool {
	return slices.ContainsFunc(p.Next.Marks, func(m Mark) bool { return m.Prompt == owed && m.Form >= quoted })
}
