package turn

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

// A Client reads requests as one program means them, and shapes replies as it
// needs them. Each lives in a package under engine/client.
type Client interface {
	// Folder is the working folder of a conversation, or "".
	Folder(History) string
	// Title answers a request for a conversation's title, with no model call.
	Title(*Request) (string, error)
	// Mend puts right the slips in a tool call that the client would reject.
	Mend(call *Item)
	// Run reads a tool call together with its result.
	Run(call, result Item) Run
	// Compacts reports whether a reply that ends in StopFull makes the client
	// compact the conversation and carry on.
	Compacts() bool
}

// A Run is what one tool call did.
type Run struct {
	// Command and Workdir are set for a shell command.
	Command, Workdir string
	Outcome          Outcome
	ExitCode         string
	// Output leaves out the client's own heading, which differs between equal runs.
	Output string
	// Harmless is set for any other call that is known to have changed nothing.
	Harmless bool
}

// Outcome is how a run went.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	Running // the command has not finished yet
)

// Client returns the request's habits, or those of a program that has none.
func (r *Request) Client() Client {
	if r.Habits == nil {
		return plain{}
	}
	return r.Habits
}

// Project is the name of the working folder, made fit for a menu or a terminal.
func (r *Request) Project() string {
	folder := r.Client().Folder(r.History)
	if folder == "" {
		return ""
	}
	return Label(path.Base(folder))
}

// Label makes one short line of a user's text.
func Label(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.80s", text))
}

type plain struct{}

func (plain) Folder(History) string          { return "" }
func (plain) Title(*Request) (string, error) { return "", nil }
func (plain) Mend(*Item)                     {}
func (plain) Run(_, result Item) Run         { return Run{Output: result.Text()} }
func (plain) Compacts() bool                 { return false }
