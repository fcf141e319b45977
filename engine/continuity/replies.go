package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// maxReplies is how many of a conversation's replies can be named.
const maxReplies = 16

// A Reply is where one of them ended in the history.
type Reply struct {
	ID    Digest `json:"id"`
	Marks int    `json:"marks"`
}

// ReplyKey is the key of the reply with an id.
func ReplyKey(id string) Digest { return digest("reply", id) }

// Named records the id of the reply that has just been added, with this many items.
func (s *State) Named(id string, items int) {
	for i := range items {
		if mark := &s.Marks[len(s.Marks)-items+i]; mark.Kind == turn.Assistant {
			mark.Ref = digest(turn.ItemID(id, i))
		}
	}
	s.Replies = append(slices.Clip(s.Replies[max(len(s.Replies)-maxReplies+1, 0):]), Reply{ReplyKey(id), len(s.Marks)})
}

// alignAfterReply aligns a request that brings only what follows a reply. Blanks stand
// in for the items that it names.
func (p *planner) alignAfterReply() (err error) {
	key, marks := ReplyKey(p.req.After), p.State.Marks
	i := slices.IndexFunc(p.State.Replies, func(r Reply) bool { return r.ID == key })
	if i < 0 {
		return cannotFollow{turn.ErrSessionMissing}
	}
	p.unsent = p.State.Replies[i].Marks
	optional := p.optional()
	p.alignment, err = align(marks[p.unsent:], p.history, func(i int) bool { return optional(p.unsent + i) }, nil)
	p.matched = slices.Concat(marks[:p.unsent], p.matched)
	p.history = slices.Concat(slices.Repeat(turn.HistoryOf(turn.Item{Kind: turn.Blank}), p.unsent), p.history)
	return err
}

// errReference refuses an item that is only an id, where the model would have to be told it.
func errReference(id string) error {
	return turn.ErrInvalid.Saying("The request is not valid: the item_reference %.80q is to nothing that this conversation's session holds, so send the item itself.", id)
}
