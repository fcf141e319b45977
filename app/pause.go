package app

import (
	"gateway/engine/control"
	"gateway/ui/intent"
)

type pauseCommand struct {
	Yes bool `help:"Do not ask, even where a conversation in live mode would end."`
}

func (pauseCommand) Help() string {
	return "A pause lasts across restarts. Afterwards, each conversation goes on with its next message."
}

func (c pauseCommand) Run(inv *invocation, g control.Gateway) error {
	status, err := inv.status(g)
	if q := (intent.Intent{Verb: intent.Pause}).Question(status); err == nil && q != nil {
		err = inv.confirm(q.Title+" "+q.Body, c.Yes)
	}
	if err == nil {
		_, err = control.SetPaused.Call(inv.ctx, g, true)
	}
	if err == nil {
		inv.printf("Paused. Nothing is spent until you run `gateway unpause`.\n")
	}
	return err
}

type unpauseCommand struct{}

func (unpauseCommand) Run(inv *invocation, g control.Gateway) error {
	_, err := control.SetPaused.Call(inv.ctx, g, false)
	if err == nil {
		inv.printf("The pause is lifted. Send a conversation a message to go on with it.\n")
	}
	return err
}
