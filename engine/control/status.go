// Package control is all that the tray, the window and the commands know of a
// gateway: its status, the operations that they may ask for, and the private
// channel that carries both.
package control

import (
	"time"

	"gateway/engine/config"
)

// Settings that the interface can change.
type (
	// Mode is how conversations are kept.
	Mode = config.Mode
	// Sessions is a provider's mode, cap and timers. It can validate itself.
	Sessions = config.Sessions
	// A Range is what one of its numbers may be.
	Range = config.Range
	// A RangeError reports a number outside its range.
	RangeError = config.RangeError
	// Savings switches the loop guard and micro-skills.
	Savings = config.Savings
	// Limits bound what may be spent.
	Limits = config.Limits
)

// The ranges of the numbers in Sessions.
var (
	MaxRange      = config.MaxRange
	ParkRange     = config.ParkRange
	ToolWaitRange = config.ToolWaitRange
)

// The modes.
const (
	Live      = config.Live
	Resumable = config.Resumable
	OneShot   = config.OneShot
)

// Status is a gateway at one moment. An unknown figure is nil.
type Status struct {
	Version string `json:"version"`
	// Demo is set when the gateway runs against stand-ins, with no account.
	Demo         bool   `json:"demo,omitzero"`
	SettingsPath string `json:"settingsPath"`
	// LaunchAtLogin is only ever set by the menu-bar app.
	LaunchAtLogin bool `json:"launchAtLogin,omitzero"`
	// Endpoint is empty while nothing is listening.
	Endpoint string `json:"endpoint"`
	// Problem is why the settings are not in force. Reload tries them again.
	Problem   *Notice    `json:"problem"`
	Codex     Codex      `json:"codex"`
	Savings   Savings    `json:"savings"`
	Limits    Limits     `json:"limits"`
	Providers []Provider `json:"providers"`
	// Notices are the recent endings, refusals and faults, newest first.
	Notices []Notice `json:"notices"`
}

// Provider is one account.
type Provider struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	CLI      CLI    `json:"cli"`
	SignedIn bool   `json:"signedIn"`
	Email    string `json:"email"`
	Plan     string `json:"plan"`
	// Login is the sign-in in progress, or how the last one ended.
	Login     *Login    `json:"login"`
	Allowance Allowance `json:"allowance"`

	Mode     Mode      `json:"mode"`
	Settings Sessions  `json:"settings"`
	Capacity Capacity  `json:"capacity"`
	Sessions []Session `json:"sessions"`
	// Parked conversations have no process, and resume when they are next used.
	Parked []Parked `json:"parked"`
	// EndedRecords is nil when the store cannot be read. Clearing mends that.
	EndedRecords *int `json:"endedRecords"`
}

// CLI is the Grok CLI that a provider uses.
type CLI struct {
	// Path is empty when none was found, and Problem then says what to do.
	Path    string `json:"path"`
	Problem string `json:"problem,omitzero"`
	Version string `json:"version"`
	// Install is the command that installs one. It goes with Problem.
	Install string `json:"install,omitzero"`
}

// Allowance is how much of the subscription's period is gone.
type Allowance struct {
	UsedPercent *float64   `json:"usedPercent"`
	ResetsAt    *time.Time `json:"resetsAt"`
	CheckedAt   *time.Time `json:"checkedAt"`
	// CreditUSD is the paid credit that xAI would draw on once the allowance is gone.
	CreditUSD float64 `json:"creditUsd"`
	// Old is set when CheckedAt is more than OldAfter ago.
	Old bool `json:"old"`
}

// OldAfter is the age at which an allowance figure is marked as old.
const OldAfter = 15 * time.Minute

// Capacity counts session slots.
type Capacity struct {
	Max       int `json:"max"`
	Live      int `json:"live"`
	Remaining int `json:"remaining"`
}

// Session is a conversation that has a process.
type Session struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Model   string `json:"model"`
	State   State  `json:"state"`
	// Resumable is false when ending the session ends its conversation for good.
	Resumable bool      `json:"resumable"`
	StartedAt time.Time `json:"startedAt"`
	// ClosesAt is nil while it is thinking.
	ClosesAt      *time.Time `json:"closesAt"`
	ContextTokens int64      `json:"contextTokens"`
	Spent         Spend      `json:"spent"`
}

// State is what a session is doing.
type State string

// The states.
const (
	Thinking       State = "thinking"
	WaitingForTool State = "waiting_for_tool"
	Idle           State = "idle"
)

// Words is the state as people read it.
func (s State) Words() string {
	if s == WaitingForTool {
		return "waiting for a tool"
	}
	return string(s)
}

// Parked is a resumable conversation with no process.
type Parked struct {
	ID       string    `json:"id"`
	Project  string    `json:"project"` // empty after a restart
	Model    string    `json:"model"`
	LastUsed time.Time `json:"lastUsed"`
}

// Login is a device-code sign-in.
type Login struct {
	State LoginState `json:"state"`
	// Code and URL are set once the state is LoginWaiting.
	Code string `json:"code"`
	URL  string `json:"url"`
	// Message says why it failed.
	Message string `json:"message"`
}

// LoginState is how far a sign-in has got.
type LoginState string

// The states of a sign-in.
const (
	LoginStarting  LoginState = "starting"
	LoginWaiting   LoginState = "waiting"
	LoginSucceeded LoginState = "succeeded"
	LoginDenied    LoginState = "denied"
	LoginExpired   LoginState = "expired"
	LoginCancelled LoginState = "cancelled"
	LoginFailed    LoginState = "failed"
)

// Active reports whether a sign-in is in progress. It is false for nil.
func (l *Login) Active() bool {
	return l != nil && (l.State == LoginStarting || l.State == LoginWaiting)
}

// A Notice is something that a person may want to know.
type Notice struct {
	// Seq rises with each new notice. A repeat only moves At and Count.
	Seq      int        `json:"seq"`
	At       time.Time  `json:"at"`
	Count    int        `json:"count"`
	Provider string     `json:"provider"`
	Project  string     `json:"project"`
	Severity Severity   `json:"severity"`
	Code     NoticeCode `json:"code"`
	// Title fits a menu row. Detail says what happened and what to do.
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// Notify asks for one desktop notification for this Seq.
	Notify bool `json:"notify"`
	// Resolved is set once a later success shows that the trouble has passed.
	Resolved bool `json:"resolved"`
}

// A NoticeCode is a fixed word: a refusal's reason, a failure's class, or one of
// the few troubles that are neither.
type NoticeCode string

// Severity ranks notices.
type Severity string

// The severities.
const (
	Info    Severity = "info"    // a session ended in the ordinary way
	Warning Severity = "warning" // a request was refused or failed
	Fault   Severity = "fault"   // nothing works until the user acts
)
