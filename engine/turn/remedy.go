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

// The actions.
const (
	RunDoctor     Action = "doctor"
	SignIn        Action = "sign_in"
	Reload        Action = "reload"
	SetUpCodex    Action = "set_up_codex"
	SetUpDefault  Action = "set_up_codex_default"
	InstallCLI    Action = "install_cli"
	InstallTested Action = "install_tested_cli" // in the place of one that will not do
	InstallLatest Action = "install_latest_cli"
	EndIdle       Action = "end_idle"
	ClearRecords  Action = "clear_records"
	UseResumable  Action = "use_resumable"
	AllowCredit   Action = "allow_paid_credit"
	Unpause       Action = "unpause"
	CarryOver     Action = "carry_over"
	CarryOverByID Action = "carry_over_by_id" // where the user's next message would not reach us
)

var actions = map[Action]struct{ button, sentence string }{
	RunDoctor:     {"Open Doctor", "To see why, run `gateway doctor`."},
	SignIn:        {"Sign In…", "Run `gateway login`, or choose Sign In in the menu."},
	Reload:        {"Try Again", "Then restart the gateway, or choose Try Again in its menu."},
	SetUpCodex:    {"Set Up Codex…", "Run `gateway setup codex`."},
	SetUpDefault:  {"Set Up Codex…", "Run `gateway setup codex --default`."},
	InstallCLI:    {"Install the Grok CLI", "Run `gateway setup cli`, or choose Install the Grok CLI in the menu."},
	InstallTested: {"Install the Tested CLI", "To install the tested release, run `gateway setup cli`."},
	InstallLatest: {"Install the Latest CLI", "Run `gateway setup cli --latest`, or choose Install the Latest CLI in the menu."},
	EndIdle:       {"End Idle Sessions…", "To free the idle ones, run `gateway sessions end --idle`."},
	ClearRecords:  {"Clear Ended Records…", "Run `gateway records clear`."},
	UseResumable:  {"Keep Conversations Resumable", "Start a new conversation, or go on with this one: run `gateway setup codex --resumable` and send `carry over`."},
	AllowCredit:   {"Use Paid Credit…", "To go on, choose Use Paid Credit in the gateway's menu, or set limits.paidCredit."},
	Unpause:       {"Unpause", "To go on, run `gateway unpause` or untick Pause in the menu, and send a message."},
	CarryOver:     {"Carry Over…", "To go ahead, send `carry over` as your next message."},
	CarryOverByID: {"Carry Over…", "To go ahead, run `gateway sessions carry-over ID` or choose Carry Over in the menu, and send the message again."},
}

// Button is the remedy's label in the menu and the window.
func (r Remedy) Button() string { return actions[r.Action].button }

// Sentence is the remedy for someone at a terminal.
func (r Remedy) Sentence() string {
	return strings.Replace(actions[r.Action].sentence, " ID`", " "+r.Target+"`", 1)
}
