package engine

import (
	"context"

	"gateway/engine/turn"
)

// Respond sends a request to the provider of its model. Nothing fails over.
func (e *Engine) Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if req.Purpose == turn.Title {
		return answerTitle(req, reply)
	}
	if req.Purpose == turn.Unasked {
		return turn.ErrUnasked
	}
	if e.providerOf(req.Model) == nil {
		if err := e.nameModel(ctx, req); err != nil {
			return err
		}
	}
	p := e.providerOf(req.Model)
	switch {
	case p == nil:
		return turn.ErrUnknownModel
	case req.Purpose == turn.Probe:
		return p.AnswerProbe(ctx, req, reply)
	default:
		return p.Respond(ctx, req, reply)
	}
}

func answerTitle(req *turn.Request, reply *turn.Reply) error {
	title, err := req.Client.Title(req)
	if err == nil {
		reply.Say(turn.Assistant, title)
		reply.Finish(turn.StopEndTurn, nil)
	}
	return err
}
