//go:build !(cgo && (darwin || desktop))

package app

import "errors"

// appCommand is what runs when no command is given.
type appCommand struct {
	AtLogin bool // an entry that the desktop build wrote may pass it
}

func (appCommand) Run(inv *invocation) error { return serveInstead(inv, "this build has no menu bar") }

type windowCommand struct{}

func (windowCommand) Run(*invocation) error {
	return errors.New("this build has no window; `make run` builds one that has")
}

// crashedCommand, too, needs a desktop.
type crashedCommand = windowCommand
