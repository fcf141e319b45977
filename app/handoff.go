package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"gateway/app/clients"
	"gateway/app/clients/codexchats"
	"gateway/app/clients/codexsetup"
	"gateway/engine/control"
	"gateway/ui/words"
)

type handoffCommand struct {
	ID   string `arg:"" optional:"" help:"A chat's id, or enough of its start. The default is this folder's latest."`
	Back bool   `help:"Go the other way: continue a Grok chat with Codex's usual provider."`
}

func (handoffCommand) Help() string {
	return "It opens a fork of the chat, and the original stays as it is. Your first message there sends the history, once. " +
		"A chat that comes back to Grok sends only what is new."
}

func (c handoffCommand) Run(inv *invocation) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	side, prepare := codexchats.Elsewhere, inv.handOver
	if c.Back {
		side, prepare = codexchats.Grok, inv.handBack
	}
	chat, err := codexchats.Find(codexsetup.Home(), folder, c.ID, side)
	if err != nil {
		return err
	}
	launch, err := prepare(chat)
	if err != nil {
		return err
	}
	return launch.Run()
}

// handOver prepares a fork on Grok. It gives the user's consent last, so that an interrupt leaves none.
func (inv *invocation) handOver(chat codexchats.Chat) (clients.Launch, error) {
	launch, err := inv.prepare(clients.Codex, []string{"fork", chat.ID})
	if err != nil {
		return launch, err
	}
	if status, err := inv.status(inv.socket()); err != nil || status.Providers[0].Mode != control.Resumable {
		return launch, cmp.Or(err, errors.New("only resumable mode takes a chat over; switch to it with `gateway setup codex --resumable`"))
	}
	var lineage []string
	for _, ancestor := range chat.Lineage {
		lineage = append(lineage, ancestor.ID)
	}
	origin, err := control.TraceOrigin.Call(inv.ctx, inv.socket(), lineage)
	if err != nil {
		return launch, err
	}
	price := fmt.Sprintf("Your first message sends Grok its history, about %s tokens.", control.Abbreviate(chat.Tokens))
	if i := slices.Index(lineage, origin.ID); i >= 0 {
		launch.Args = append(launch.Args, clients.CodexOn(origin.Model, origin.Effort)...)
		price = fmt.Sprintf("Grok still has its earlier part, so your first message adds only what is new, about %s tokens. "+
			"If that part cannot be reused, it sends all %s.", control.Abbreviate(chat.Lineage[i].TokensSince), control.Abbreviate(chat.Tokens))
	}
	inv.remark("Handing chat %s over from %s. %s", chat.ID, words.Plain(chat.Provider), price)
	if err := inv.leaveTimeToRead(); err != nil {
		return launch, err
	}
	_, err = control.GrantHandOff.Call(inv.ctx, inv.socket(), chat.ID)
	return launch, err
}

// handBack prepares a fork on Codex's usual provider. It needs neither a running gateway nor Grok.
func (inv *invocation) handBack(chat codexchats.Chat) (launch clients.Launch, err error) {
	if launch.Program = clients.Codex.Find(); launch.Program == "" {
		return launch, fmt.Errorf("there is no Codex here; install it with `npm install -g %s`", clients.Codex.Package)
	}
	settings, err := inv.settings()
	if err != nil {
		return launch, err
	}
	usual, err := codexsetup.Open(settings.StateDirectory).Usual(codexsetup.Home(), func() ([]byte, error) {
		return codexsetup.BundledModels(inv.ctx, launch.Program)
	})
	if err != nil {
		return launch, err
	}
	launch.Args = slices.Concat(usual.Args, []string{"fork", chat.ID})
	inv.remark("Handing chat %s back to %s. Your first message sends that provider its history, about %s tokens. To return to Grok, run `gateway handoff`.",
		chat.ID, words.Plain(usual.Provider), control.Abbreviate(chat.Tokens))
	return launch, inv.leaveTimeToRead()
}

// readingTime is how long the price of a hand-off stays on screen.
const readingTime = 8 * time.Second

// leaveTimeToRead waits before Codex takes the screen over, if someone is at it.
func (inv *invocation) leaveTimeToRead() error {
	if screen, isFile := inv.out.(*os.File); !isFile || !term.IsTerminal(int(screen.Fd())) || !inv.interactive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(inv.ctx, readingTime)
	defer cancel()
	timed := *inv
	timed.ctx = ctx
	_, entered := timed.ask(fmt.Sprintf("Codex opens in %.0f seconds. Press Enter to go now, or Ctrl-C to stop.", readingTime.Seconds()))
	if !entered && inv.ctx.Err() != nil {
		return errors.New("stopped; the chat was not handed off")
	}
	return nil
}
