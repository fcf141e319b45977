package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"gateway/app/clients"
	"gateway/engine/control"
	"gateway/ui/words"
)

type resumeCommand struct {
	// Args keeps the "--", which is all that tells an id from the client's first argument.
	Args []string `arg:"" name:"id" optional:"" passthrough:"partial" help:"A conversation's id, or enough of its start. The default is this folder's latest. What follows -- goes to the client."`
}

func (resumeCommand) Help() string {
	return `It starts the gateway if it is down, and then becomes Codex, Claude Code or opencode, in the conversation's folder and on its model.

Examples:

	gateway resume
	gateway resume 3f9c21ab -- "now the tests"`
}

func (c resumeCommand) Run(inv *invocation) error {
	id, args, err := c.split()
	if err != nil {
		return err
	}
	chat, err := inv.findChat(id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(clients.All, func(c clients.Client) bool { return c.Name == chat.Client && c.Resume != nil })
	if i < 0 {
		return fmt.Errorf("the gateway cannot reopen a conversation of %s; go on with it in that program", words.Plain(chat.Client))
	}
	// A launcher reads the project's settings from the working folder, and opencode trusts PWD.
	folder := chat.Bookmark.Folder
	if err := cmp.Or(os.Chdir(folder), os.Setenv("PWD", folder)); err != nil {
		return err
	}
	inv.remark("Resuming %s in %s, in %s.", words.Plain(cmp.Or(chat.Title, chat.ID)), chat.Client, words.Plain(folder))
	client := clients.All[i]
	return clientCommand{Args: client.Resume(chat.Bookmark, args), client: client}.Run(inv)
}

// split tells the id, if there is one, from the client's arguments.
func (c resumeCommand) split() (id string, args []string, err error) {
	ours := c.Args
	if i := slices.Index(c.Args, "--"); i >= 0 {
		ours, args = c.Args[:i], c.Args[i+1:]
	}
	if len(ours) > 1 || slices.Contains(ours, "") {
		return "", nil, errors.New("give one conversation's id or none, and put the client's own arguments after --")
	}
	return cmp.Or(ours...), args, nil
}

func (inv *invocation) findChat(id string) (chat control.Chat, err error) {
	query := control.ChatQuery{ID: id}
	if id == "" {
		if query.Folder, err = os.Getwd(); err != nil {
			return chat, fmt.Errorf("this folder cannot be found, so give a conversation's id: %w", err)
		}
	}
	if _, err := inv.ensureRunning(); err != nil {
		return chat, err
	}
	return control.FindChat.Call(inv.ctx, inv.socket(), query)
}
