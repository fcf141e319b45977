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

// maxEarlier is how many replies back a history can be edited and still be found.
const maxEarlier = 3

// Keys are what a request that names no conversation can find one by.
type Keys struct {
	// Latest name the conversation as it stands, and Earlier a point to branch off at.
	Latest  []Digest `json:"latest"`
	Earlier []Digest `json:"earlier"`
	// Tools tells apart conversations that have said the same.
	Tools Digest `json:"tools"`
}

// Keys are made of the history up to a reply, and of that reply's id.
func (s *State) Keys() Keys {
	var (
		fields   = []string{string(s.Setup.Instructions[:])}
		ends     []int // where each earlier reply ends in the fields
		replying bool
	)
	for _, m := range s.Marks {
		if m.Kind == turn.Reasoning || m.Loose {
			continue
		}
		if replying && !m.Kind.FromModel() {
			ends = append(ends, len(fields))
		}
		fields, replying = append(fields, string(m.Digest[:])), m.Kind.FromModel()
	}
	keys := Keys{Latest: []Digest{digest(fields...)}, Tools: s.Setup.Tools}
	for _, end := range ends[max(len(ends)-maxEarlier, 0):] {
		keys.Earlier = append(keys.Earlier, digest(fields[:end]...))
	}
	for i, reply := range s.Replies {
		if i == len(s.Replies)-1 {
			keys.Latest = append(keys.Latest, reply.ID)
		} else {
			keys.Earlier = append(keys.Earlier, reply.ID)
		}
	}
	return keys
}

// ToolsKey is what Keys.Tools would be for a request.
func ToolsKey(req *turn.Request) Digest {
	tools, _ := req.Tools.Get() // the planner reports any error
	return digestTools(tools)
}

// HistoryKey is the key of a request's history up to its last reply. It is zero when
// no model has spoken there.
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
			fields = append(fields, string(d[:]))
			if it.Kind.FromModel() {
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
		return cannotFollow{turn.ErrSessionMissing}
	}
	p.unsent = p.State.Replies[i].Marks
	optional := p.optional()
	p.alignment, err = align(marks[p.unsent:], p.history, func(i int) bool { return optional(p.unsent + i) })
	p.matched = slices.Concat(marks[:p.unsent], p.matched)
	p.history = slices.Concat(slices.Repeat(turn.HistoryOf(turn.Item{Kind: turn.Blank}), p.unsent), p.history)
	return err
}
