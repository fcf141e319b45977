package engine

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/turn"
)

// squeezes remembers the conversations that were last told to compact, with the
// turn in which they were. A client that asks again without getting any further
// is given the error, so the two can never go round in circles.
type squeezes struct{ *lru.Cache[string, string] }

func newSqueezes() squeezes {
	cache, _ := lru.New[string, string](64) // the size is valid
	return squeezes{cache}
}

// squeeze answers a full context in the way that makes the client compact and
// carry on, and reports whether it could.
func (p *provider) squeeze(req *turn.Request, model turn.Model, reply *turn.Reply) bool {
	if req.Purpose != turn.Ordinary || !req.Client().Compacts() || !reply.Empty() || !p.sessions.Holds(req.Conversation).Resumable {
		return false
	}
	if last, ok := p.squeezed.Get(req.Conversation); ok && last == req.Turn {
		return false
	}
	p.squeezed.Add(req.Conversation, req.Turn)
	reply.Finish(turn.StopFull, &turn.Usage{FreshInput: int64(model.ContextWindow)})
	return true
}
