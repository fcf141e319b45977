package app

import (
	"cmp"
	"errors"
	"os"

	"gateway/app/clients"
	"gateway/app/clients/codexchats"
	"gateway/app/clients/codexsetup"
	"gateway/engine/control"
	"gateway/ui/words"
)

type handoffCommand struct {
	ID string `arg:"" optional:"" help:"A chat's id, or enough of its start. The default is this folder's latest."`
}

func (handoffCommand) Help() string {
	return "It opens a fork of the chat on Grok, and the original stays as it is. Your first message there sends Grok the history, once."
}

func (c handoffCommand) Run(inv *invocation) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	chat, err := codexchats.Find(codexsetup.Home(), folder, c.ID)
	if err != nil {
		return err
	}
	launch, err := inv.prepare(clients.Codex, []string{"fork", chat.ID})
	if err != nil {
		return err
	}
	if status, err := inv.status(inv.socket()); err != nil || status.Providers[0].Mode != control.Resumable {
		return cmp.Or(err, errors.New("only resumable mode takes a chat over; switch to it with `gateway setup codex --resumable`"))
	}
	if _, err := control.GrantHandOff.Call(inv.ctx, inv.socket(), chat.ID); err != nil {
		return err
	}
	inv.remark("Handing chat %s over from %s. Your first message sends Grok its history, about %s tokens.",
		chat.ID, words.Plain(chat.Provider), control.Abbreviate(chat.Tokens))
	return launch.Run()
}
