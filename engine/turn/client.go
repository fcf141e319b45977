package turn

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Client is what the engine knows of the program that sent a request. The zero
// value is a plain one, such as a script, and any function may be nil.
type Client struct {
	// Name is what people see.
	Name string
	// Guess finds a name, or "", for a program that has none here.
	Guess func(*Request) string
	// Folder finds the working folder of a conversation, or "".
	Folder func(*Request) string
	// Title answers a request for a conversation's title, with no model call. Only a
	// client whose requests can have that Purpose needs it.
	Title func(*Request) (string, error)
	// Repair corrects the slips in a tool call that the client would reject.
	Repair func(call *Item)
	// Run reads a tool call together with its result.
	Run func(call, result Item) Run
	// Detour is how its user can go on without Grok.
	Detour Detour
}

// A Detour is two sentences: how to take a conversation to another provider, and how to
// bring it back. Both are empty for a client that has no such way.
type Detour struct{ Leave, Return string }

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

// ClientName is what people see for the program.
func (r *Request) ClientName() string {
	if r.Client.Guess != nil {
		return cmp.Or(r.Client.Guess(r), "API")
	}
	return cmp.Or(r.Client.Name, "API")
}

// FromAgent tells a coding agent, which works in a folder for a person, from a script.
func (r *Request) FromAgent() bool { return r.Traits.Known || r.Folder() != "" }

// Folder is the conversation's working folder, or "" if it is unknown.
func (r *Request) Folder() string {
	if r.Client.Folder == nil {
		return ""
	}
	return r.Client.Folder(r)
}

// Repair makes a call fit for the client.
func (r *Request) Repair(call *Item) {
	if r.Client.Repair != nil {
		r.Client.Repair(call)
	}
}

// Run says what a call did.
func (r *Request) Run(call, result Item) Run {
	if r.Client.Run == nil {
		return PlainRun(result)
	}
	return r.Client.Run(call, result)
}

// PlainRun knows only whether a result says that it is an error.
func PlainRun(result Item) Run {
	if result.Cue == Errored {
		return Run{Output: result.Text(), Outcome: Failed, Harmless: true}
	}
	return Run{Output: result.Text()}
}

// Project is the name of the working folder, made fit for a menu or a terminal.
func (r *Request) Project() string {
	folder := r.Folder()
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
