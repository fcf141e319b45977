package turn

import "strings"

// A Remedy is something that the user can have the gateway do about a failure.
// A terminal shows it as a command, and the window as a button. The zero value
// is no remedy.
type Remedy struct {
	Action Action `json:"action"`
	// Target is the id of the conversation that it applies to, if any.
	Target string `json:"target,omitzero"`
}

// An Action is a kind of remedy.
type Action string

var actions = map[Action]struct{ button, sentence string }{}

// NewAction defines an action by its fixed name, its button and its words in a terminal.
// It is for a package's variables only.
func NewAction(name Action, button, sentence string) Action {
	actions[name] = struct{ button, sentence string }{button, sentence}
	return name
}

// The actions that are the same for every client.
var (
	RunDoctor     = NewAction("doctor", "Open Doctor", "To see why, run `gateway doctor`.")
	SignIn        = NewAction("sign_in", "Sign In…", "Run `gateway login`, or choose Sign In in the menu.")
	Reload        = NewAction("reload", "Try Again", "Then restart the gateway, or choose Try Again in its menu.")
	InstallCLI    = NewAction("install_cli", "Install the Grok CLI", "Run `gateway setup cli`, or choose Install the Grok CLI in the menu.")
	InstallTested = NewAction("install_tested_cli", "Install the Tested CLI", "To install the tested release, run `gateway setup cli`.")
	InstallLatest = NewAction("install_latest_cli", "Install the Latest CLI", "Run `gateway setup cli --latest`, or choose Install the Latest CLI in the menu.")
	EndIdle       = NewAction("end_idle", "End Idle Sessions…", "To free the idle ones, run `gateway sessions end --idle`.")
	ClearRecords  = NewAction("clear_records", "Clear Ended Records…", "Run `gateway records clear`.")
	UseResumable  = NewAction("use_resumable", "Keep Conversations Resumable", "Start a new conversation, or go on with this one: run `gateway setup resumable` and send `carry over`.")
	AllowCredit   = NewAction("allow_paid_credit", "Use Paid Credit…", "To go on, choose Use Paid Credit in the gateway's menu, or set limits.paidCredit.")
	Unpause       = NewAction("unpause", "Unpause", "To go on, run `gateway unpause` or untick Pause in the menu, and send a message.")
	CarryOver     = NewAction("carry_over", "Carry Over…", "To go ahead, send `carry over` as your next message.")
	// CarryOverByID is for where the user's next message would not reach us.
	CarryOverByID = NewAction("carry_over_by_id", "Carry Over…", "To go ahead, run `gateway sessions carry-over ID` or choose Carry Over in the menu, and send the message again.")
)

// Button is the remedy's label in the menu and the window.
func (r Remedy) Button() string { return actions[r.Action].button }

// Sentence is the remedy for someone at a terminal.
func (r Remedy) Sentence() string {
	return strings.Replace(actions[r.Action].sentence, " ID`", " "+r.Target+"`", 1)
}
