package continuity

import (
	"slices"
	"strings"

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

// Named records the id of the reply that has just been added.
func (s *State) Named(id string) {
	s.Replies = append(slices.Clip(s.Replies[max(len(s.Replies)-maxReplies+1, 0):]), Reply{ReplyKey(id), len(s.Marks)})
}

// Keys are what a request that names no conversation can find this one by: its whole
// history, and then its replies, the newest first.
func (s *State) Keys() []Digest {
	fields := []string{string(s.Setup.Instructions[:])}
	for _, m := range s.Marks {
		if m.Kind != turn.Reasoning && !m.Loose {
			fields = append(fields, string(m.Digest[:]))
		}
	}
	keys := []Digest{digest(fields...)}
	for _, reply := range slices.Backward(s.Replies) {
		keys = append(keys, reply.ID)
	}
	return keys
}

// HistoryKey is the first of the Keys of the conversation that a request goes on
// from. It is zero when no model has spoken in the request's history.
func HistoryKey(req *turn.Request) (Digest, error) {
	instructions, start, err := Instructions(req)
	if err != nil {
		return Digest{}, err
	}
	opening := digest(instructions)
	fields, answered := []string{string(opening[:])}, 0
	for i := start; i < len(req.History); i++ {
		it, err := req.History[i].Get()
		if err != nil {
			return Digest{}, err
		}
		if blank := it.Lax && it.Kind == turn.Assistant && strings.TrimSpace(it.Text()) == ""; it.Kind != turn.Reasoning && !blank {
			d := digestItem(it)
			if fields = append(fields, string(d[:])); it.Kind.FromModel() {
				answered = len(fields)
			}
		}
	}
	if answered == 0 {
		return Digest{}, nil
	}
	return digest(fields[:answered]...), nil
}

// alignAfterReply aligns a request that brings only what follows a reply. Blanks stand
// in for the items that it names.
func (p *planner) alignAfterReply() (err error) {
	key, marks := ReplyKey(p.req.After), p.State.Marks
	i := slices.IndexFunc(p.State.Replies, func(r Reply) bool { return r.ID == key })
	if i < 0 {
		return turn.ErrSessionMissing
	}
	p.unsent = p.State.Replies[i].Marks
	p.history = slices.Concat(slices.Repeat(turn.HistoryOf(turn.Item{Kind: turn.Blank}), p.unsent), p.history)
	p.alignment, err = alignment{matched: slices.Clone(marks[:p.unsent]), missing: marks[p.unsent:]}.ending(p.history)
	return err
}
