package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// Spending is allowed message by message, so this file decides what a new message is.

// maxUnanswered bounds the messages that are compared. Few requests have more than two.
const maxUnanswered = 16

// A message is one of the user's, with its place in the history.
type message struct {
	words Digest
	at    int
}

// unanswered lists the user's messages that follow the model's last work, newest first.
// Only these can be new: whatever else differs from last time is old history, rewritten.
func unanswered(req *turn.Request, history turn.History) (messages []message) {
	if req.Purpose == turn.Compaction {
		return nil
	}
	for i := range slices.Backward(history) {
		it, _ := history[i].Get() // aligning reports any error
		switch prefill := i == len(history)-1 && it.Kind == turn.Assistant; {
		case it.Kind.FromModel() && !prefill, it.Cue == turn.Summary, len(messages) == maxUnanswered:
			return messages
		case isUsers(it):
			messages = append(messages, message{digestItem(it), i})
		}
	}
	return messages
}

// userSpoke reports whether the request brings a new message from whoever the
// conversation works for.
func (p *planner) userSpoke() bool {
	isNew := func(m message) bool { return m.at >= len(p.matched) && !slices.Contains(p.State.Words, m.words) }
	switch {
	case p.req.Purpose == turn.Compaction:
		return false
	case p.State.Phase == Summarised && p.sameTurn() && !hasCue(p.tail, turn.Summary): // old messages come back with a summary
		return false
	default:
		return slices.ContainsFunc(p.unanswered, isNew) || p.typedAgain() || p.tasked()
	}
}

// typedAgain reports whether the user has answered a brake with the same words as before.
// Until a brake has been shown, those may be an agent that repeats itself.
func (p *planner) typedAgain() bool {
	opensTurn := len(p.unanswered) > 0 && p.unanswered[0].at == len(p.history)-1 && p.newTurn() && !p.req.Unprompted
	braked := p.State.Stopped || p.State.Rambled || p.overLimit()
	switch {
	case p.State.Stopped && opensTurn: // the user knows of their own End
		return true
	case !braked || p.Shown == nil:
		return false
	default:
		return len(p.unanswered) > p.Shown.messages || opensTurn && p.req.Turn != p.Shown.turn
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
	next.Message, next.Words = was.Message, was.Words
	if p.spoke {
		next.Words = nil
		for _, m := range p.unanswered {
			next.Words = append(next.Words, m.words)
		}
	} else {
		next.Calls, next.Stopped, next.Rambled = was.Calls, was.Stopped, was.Rambled
	}
	if added := len(p.unanswered) > 0 && p.unanswered[0].at >= len(p.matched); added || was.Message == (Digest{}) {
		next.Message = p.newestMessage()
	}
	if next.Message == was.Carried || p.carriedFor(next.Message) {
		next.Carried = next.Message
	}
}

// carriedFor reports whether an earlier request has had a history carried over for the
// newest message, or for one that it repeats.
func (p *planner) carriedFor(message Digest) bool {
	if !p.State.Started() {
		return message == p.Last || p.repeatsItself()
	}
	return message == p.Last || !p.spoke && p.State.Message == p.Last
}

// newestMessage names the user's newest message by its words and what they answer. Its
// place would not do: that changes when a client drops the start of its history.
func (p *planner) newestMessage() Digest {
	var fields []string
	for i := range slices.Backward(p.history) {
		it, _ := p.history[i].Get() // aligning has found any error
		answered := len(fields) > 0 && (it.Kind == turn.Assistant || it.Kind == turn.Call)
		if answered || isUsers(it) {
			d := digestItem(it)
			fields = append(fields, string(d[:]))
		}
		if answered {
			break
		}
	}
	return digest(fields...)
}

// repeatsItself reports whether a history ends in the same message before and after the
// model's last reply. That is all there is to go by when it has no session.
func (p *planner) repeatsItself() bool {
	if len(p.unanswered) != 1 {
		return false
	}
	newest := p.unanswered[0]
	for i := range slices.Backward(p.history[:newest.at]) {
		if it, _ := p.history[i].Get(); isUsers(it) {
			return digestItem(it) == newest.words
		}
	}
	return false
}
