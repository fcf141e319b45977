package turn

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Client reads requests as one program means them, and shapes replies as it
// needs them. Each lives in a package under engine/client.
type Client interface {
	// Name is for a row.
	Name() string
	// Folder is the working folder of a conversation, or "".
	Folder(*Request) string
	// Title answers a request for a conversation's title, with no model call.
	Title(*Request) (string, error)
	// Repair puts right the slips in a tool call that the client would reject.
	Repair(call *Item)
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
		return Plain{}
	}
	return r.Habits
}

// Project is the name of the working folder, made fit for a menu or a terminal.
func (r *Request) Project() string {
	folder := r.Client().Folder(r)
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

// Plain is a program with no habits. Other clients embed it for those that they lack.
type Plain struct{}

// Name is that of any script.
func (Plain) Name() string { return "API" }

// Folder is unknown.
func (Plain) Folder(*Request) string { return "" }

// Title is the first words of the last message.
func (Plain) Title(req *Request) (string, error) {
	last, err := req.History[len(req.History)-1].Get()
	return TitleOf(last.Text(), 50), err
}

// Repair changes nothing.
func (Plain) Repair(*Item) {}

// Run knows only whether the result says that it is an error.
func (Plain) Run(_, result Item) Run {
	if result.Cue == Errored {
		return Run{Output: result.Text(), Outcome: Failed, Harmless: true}
	}
	return Run{Output: result.Text()}
}

// Compacts is false.
func (Plain) Compacts() bool { return false }

// TitleOf is as many of a message's first words as fit a length.
func TitleOf(text string, length int) string {
	title := ""
	for word := range strings.FieldsSeq(text) {
		if title != "" && utf8.RuneCountInString(title)+1+utf8.RuneCountInString(word) > length {
			break
		}
		title = strings.TrimSpace(fmt.Sprintf("%s %.*s", title, length, word))
	}
	return cmp.Or(title, "New chat")
}
