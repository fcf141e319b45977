package provider

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/turn"
)

// compactions remembers the conversations that were last told to compact, with the
// turn in which they were. A client that asks again without getting any further
// is given the error, so the two can never go round in circles.
type compactions struct{ *lru.Cache[string, string] }

func newCompactions() compactions {
	cache, _ := lru.New[string, string](64) // the size is valid
	return compactions{cache}
}

// mayAskToCompact reports whether a full context can be answered in the way that makes
// the client compact and carry on.
func (p *Provider) mayAskToCompact(req *turn.Request, reply *turn.Reply) bool {
	last, asked := p.askedToCompact.Get(req.Conversation)
	return req.Purpose == turn.Ordinary && req.Traits.CompactsWhenFull && reply.Empty() &&
		p.Sessions.Holds(req.Conversation).Resumable && (!asked || last != req.Turn)
}
