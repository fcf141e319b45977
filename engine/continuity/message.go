package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// Spending is allowed message by message, so this file decides what a new message is.

// maxGroup bounds the messages that are compared. Few requests add more than two.
const maxGroup = 16

// A group is the user's messages between two pieces of the model's work.
type group struct {
	words []Digest // newest first, and without their context
	// worded is set if any has more than tags.
	worded bool
	// last is the index of the newest, and before that of the item ahead of them, or -1.
	last, before int
}

// newestGroup finds the last one in a history. What a summary stands for is in none.
func newestGroup(history turn.History) group {
	g := group{last: -1, before: -1}
	for i := range slices.Backward(history) {
		switch it, _ := history[i].Get(); { // aligning reports any error
		case it.Cue == turn.Summary, len(g.words) == maxGroup, len(g.words) > 0 && it.Kind.FromModel() && it.Kind != turn.Reasoning:
			g.before = i
			return g
		case isUsers(it):
			g.worded = g.worded || it.Words() != "" || turn.HasAttachment(it.Parts)
			g.words, g.last = append(g.words, gistOf(it)), max(g.last, i)
		}
	}
	return g
}

// name tells one message from another by its words and what they answer. Its place
// would not do: that changes when a client drops the start of its history.
func (g group) name(history turn.History) Digest {
	digests := g.words
	if g.before >= 0 {
		it, _ := history[g.before].Get()
		digests = append(slices.Clip(digests), gistOf(it))
	}
	fields := make([]string, len(digests))
	for i, d := range digests {
		fields[i] = string(d[:])
	}
	return digest(fields...)
}

// findUnanswered returns the user's messages that follow all of the session's own work.
// Only these can be new: whatever else differs from last time is old history, rewritten.
func (p *planner) findUnanswered() group {
	none := group{last: -1, before: -1}
	if p.req.Purpose == turn.Compaction {
		return none
	}
	for i := range slices.Backward(p.history) {
		switch it, _ := p.history[i].Get(); { // aligning has found any error
		case isUsers(it):
			return newestGroup(p.history)
		case it.Cue == turn.Summary, it.Kind.FromModel() && (i < len(p.matched) || p.State.wrote(it)):
			return none
		}
	}
	return none
}

// wrote reports whether an item is among the model's latest. Any other in its role was
// put there by the client, as the start of an answer or a call that it made by itself.
func (s *State) wrote(it turn.Item) bool {
	const reach = 64
	return slices.ContainsFunc(s.Marks[max(len(s.Marks)-reach, 0):], markOf(it, 0).rewrites)
}

// addsMessage reports whether the session has yet to see the newest of the unanswered.
func (p *planner) addsMessage() bool { return p.unanswered.last >= len(p.matched) }

// userSpoke reports whether the request brings a new message from whoever the
// conversation works for.
func (p *planner) userSpoke() bool {
	switch {
	case p.req.Purpose == turn.Compaction, p.State.Worded && !p.unanswered.worded && !p.req.Traits.Known:
		return false
	case p.State.Phase == Summarised && p.sameTurn() && !hasCue(p.tail, turn.Summary): // old messages come back with a summary
		return false
	default:
		return p.addsMessage() && !containsAll(p.State.Words, p.unanswered.words) || p.typedAgain() || p.tasked()
	}
}

// typedAgain reports whether the user has answered a brake with the same words as before.
// Until a brake has been shown, those may be an agent that repeats itself.
func (p *planner) typedAgain() bool {
	opensTurn := p.unanswered.last == len(p.history)-1 && p.newTurn() && !p.req.Unprompted
	braked := p.State.Stopped || p.State.Rambled || p.overLimit()
	switch {
	case p.State.Stopped && opensTurn: // the user knows of their own End
		return true
	case !braked || p.Shown == nil || len(p.unanswered.words) == 0:
		return false
	default:
		return !p.Shown.endsAlike(p.req) || opensTurn && p.req.Turn != p.Shown.turn
	}
}

// tasked reports whether a sub-agent has a new task, which may come as another agent's message.
func (p *planner) tasked() bool {
	if p.req.Role != turn.SubAgent || !p.newTurn() {
		return false
	}
	news := p.tail[max(p.history.AfterModel()-len(p.matched), 0):]
	return slices.ContainsFunc(news, func(it turn.Item) bool { return it.Kind == turn.Context })
}

// noteMessage starts the counts again if the user has spoken, and carries them on if not.
func (p *planner) noteMessage(next *State) {
	was := p.State
	next.Message, next.Words, next.Worded = was.Message, was.Words, was.Worded || p.unanswered.worded
	if p.spoke {
		next.Words = p.unanswered.words
	} else {
		next.Calls, next.Stopped, next.Rambled, next.OverBudget = was.Calls, was.Stopped, was.Rambled, was.OverBudget
	}
	if p.addsMessage() || was.Message == (Digest{}) {
		next.Message = newestGroup(p.history).name(p.history)
	}
	if next.Message == was.Carried || p.carriedFor(next.Message) {
		next.Carried = next.Message
	}
}

// carriedFor reports whether an earlier request has had a history carried over for the
// newest message, or for one that it repeats.
func (p *planner) carriedFor(message Digest) bool {
	if !p.State.Started() {
		return message == p.Last || p.Repeated || p.repeatsItself()
	}
	return message == p.Last || !p.spoke && p.State.Message == p.Last
}

// repeatsItself reports whether a history's last reply has the same messages after it as
// before it. That is all there is to go by when each request is a new conversation.
func (p *planner) repeatsItself() bool {
	if p.req.Nameless == "" || p.unanswered.before < 0 {
		return false
	}
	earlier := p.said(newestGroup(p.history[:p.unanswered.before]))
	return len(earlier) > 0 && containsAll(p.said(p.unanswered), earlier)
}

// said is a group's messages with their context, in which a script's examples differ.
func (p *planner) said(g group) (messages []Digest) {
	for i := g.before + 1; g.last >= 0 && i < len(p.history); i++ {
		it, _ := p.history[i].Get() // aligning has found any error
		if !it.Kind.IsMessage() {
			break
		}
		if isUsers(it) || it.Loose && i <= g.last+1 {
			messages = append(messages, digestItem(it))
		}
	}
	return messages
}

// Progress names the newest words in a request, and counts the items of work since.
func Progress(req *turn.Request) (words Digest, work int) {
	g := newestGroup(req.History)
	if len(g.words) == 0 {
		return words, 0
	}
	return g.words[0], max(req.History.AfterModel()-g.last-1, 0)
}

func containsAll[T comparable](set, members []T) bool {
	return !slices.ContainsFunc(members, func(member T) bool { return !slices.Contains(set, member) })
}
