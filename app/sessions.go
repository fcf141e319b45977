package app

import (
	"errors"
	"time"

	"gateway/engine/control"
	"gateway/ui/words"
)

type sessionCommands struct {
	List      listCommand      `cmd:"" default:"1" help:"List the sessions and the conversations that can be resumed."`
	End       endCommand       `cmd:"" help:"Close a session and free its slot."`
	Forget    forgetCommand    `cmd:"" help:"Delete a resumable conversation and its transcript."`
	CarryOver carryOverCommand `cmd:"" help:"Let a long history be sent to Grok with its next message."`
}

type listCommand struct{}

func (listCommand) Run(inv *invocation, g control.Gateway) error {
	status, err := inv.status(g)
	for _, p := range status.Providers {
		if len(p.Sessions)+len(p.Saved)+len(p.CarryOver) == 0 {
			inv.printf("%s: no conversations\n", p.Label)
			continue
		}
		inv.printf("%s: %s\n", p.Label, words.Capacity(p))
		inv.printConversations(p, time.Now())
	}
	return err
}

type endCommand struct {
	ID   string `arg:"" optional:"" help:"A session's id, as 'gateway sessions list' shows it."`
	Idle bool   `help:"Close every session whose turn is finished."`
}

func (endCommand) Help() string {
	return `In live mode this ends the conversation for good. In resumable mode it resumes with its next message.

Examples:

	gateway sessions end 3f9c21ab
	gateway sessions end --idle`
}

func (c endCommand) Run(inv *invocation) (err error) {
	ended := 1
	switch {
	case (c.ID != "") == c.Idle:
		return errors.New("give either a session's id or --idle")
	case c.Idle:
		ended, err = control.EndIdle.Call(inv.ctx, inv.socket(), "")
	default:
		_, err = control.EndSession.Call(inv.ctx, inv.socket(), c.ID)
	}
	if err == nil {
		inv.printf("Ended %s.\n", words.Count(ended, "session"))
	}
	return err
}

type forgetCommand struct {
	ID  string `arg:"" optional:"" help:"A conversation's id, as 'gateway sessions list' shows it."`
	All bool   `help:"Forget every resumable conversation."`
	Yes bool   `help:"Do not ask."`
}

func (forgetCommand) Help() string {
	return "Examples:\n\n\tgateway sessions forget 3f9c21ab\n\tgateway sessions forget --all --yes"
}

func (c forgetCommand) Run(inv *invocation, g control.Gateway) error {
	if (c.ID != "") == c.All {
		return errors.New("give either a conversation's id or --all")
	}
	if err := inv.confirm(control.ForgetWarning, c.Yes); err != nil {
		return err
	}
	forgotten, err := control.Forget.Call(inv.ctx, g, c.ID)
	if err == nil {
		inv.printf("Forgot %s.\n", words.Count(forgotten, "conversation"))
	}
	return err
}

type carryOverCommand struct {
	ID string `arg:"" help:"A conversation's id, as 'gateway sessions list' shows it."`
}

func (c carryOverCommand) Run(inv *invocation) error {
	offer, err := control.GrantCarryOver.Call(inv.ctx, inv.socket(), c.ID)
	if err == nil {
		inv.printf("With its next message, Grok is sent %s of that conversation's history.\n", words.Size(offer))
	}
	return err
}

type recordCommands struct {
	Clear clearCommand `cmd:"" help:"Forget which conversations have ended."`
}

type clearCommand struct {
	Yes bool `help:"Do not ask."`
}

func (clearCommand) Help() string {
	return "The records keep an ended conversation from being charged twice. A file that cannot be read is moved aside."
}

func (c clearCommand) Run(inv *invocation, g control.Gateway) error {
	if err := inv.confirm(control.ClearWarning, c.Yes); err != nil {
		return err
	}
	cleared, err := control.ClearRecords.Call(inv.ctx, g, "")
	if err != nil {
		return err
	}
	for _, remark := range cleared.Remarks() {
		inv.printf("%s\n", remark)
	}
	inv.printf("Cleared %s.\n", words.Count(cleared.Records, "record"))
	return nil
}
