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

// askToCompact answers a full context in the way that makes the client compact and
// carry on, and reports whether it could.
func (p *Provider) askToCompact(req *turn.Request, model turn.Model, reply *turn.Reply) bool {
	if req.Purpose != turn.Ordinary || !req.Client().Compacts() || !reply.Empty() || !p.Sessions.Holds(req.Conversation).Resumable {
		return false
	}
	if last, ok := p.askedToCompact.Get(req.Conversation); ok && last == req.Turn {
		return false
	}
	p.askedToCompact.Add(req.Conversation, req.Turn)
	reply.Finish(turn.StopFull, &turn.Usage{FreshInput: int64(model.ContextWindow)})
	return true
}
