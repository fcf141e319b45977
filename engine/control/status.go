// Package control is all that the tray, the window and the commands know of a
// gateway: its status, the operations that they may ask for, and the private
// channel that carries both.
package control

import (
	"time"

	"gateway/engine/config"
	"gateway/engine/turn"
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
	// Savings switches the features that spare the allowance.
	Savings = config.Savings
	// Context is how much of a conversation the model keeps.
	Context = config.Context
	// Limits bound what may be spent.
	Limits = config.Limits
)

// The ranges of the numbers in Sessions and Limits.
var (
	MaxRange       = config.MaxRange
	ParkRange      = config.ParkRange
	ToolWaitRange  = config.ToolWaitRange
	CarryOverRange = config.CarryOverRange
	StepsRange     = config.StepsRange
	PercentRange   = config.PercentRange
	ReserveRange   = config.ReserveRange
)

// The modes.
const (
	Live      = config.Live
	Resumable = config.Resumable
	OneShot   = config.OneShot
)

// The sizes of context.
const (
	FullContext     = config.FullContext
	StandardContext = config.StandardContext
	LeanContext     = config.LeanContext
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
	// Paused is set while the gateway makes no model call.
	Paused bool `json:"paused"`
	// Problem is why the settings are not in force. Reload tries them again.
	Problem   *Notice    `json:"problem"`
	Codex     Codex      `json:"codex"`
	Savings   Savings    `json:"savings"`
	Limits    Limits     `json:"limits"`
	Providers []Provider `json:"providers"`
	// Installation is set while a CLI is being installed.
	Installation *Installation `json:"installation,omitzero"`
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

	Mode      Mode      `json:"mode"`
	Settings  Sessions  `json:"settings"`
	WebSearch bool      `json:"webSearch"`
	Capacity  Capacity  `json:"capacity"`
	Sessions  []Session `json:"sessions"`
	// Saved conversations have no session, and resume when they are next used.
	Saved []Saved `json:"parked"`
	// CarryOver lists the histories that await the user's consent.
	CarryOver []CarryOver `json:"carryOver"`
	// EndedRecords is nil when the store cannot be read. Clearing fixes that.
	EndedRecords *int `json:"endedRecords"`
}

// Allowance is how much of the subscription's period is gone.
type Allowance struct {
	UsedPercent *float64   `json:"usedPercent"`
	ResetsAt    *time.Time `json:"resetsAt"`
	CheckedAt   *time.Time `json:"checkedAt"`
	StartedAt   *time.Time `json:"startedAt"`
	// RunsOutAt is when the allowance will be gone at the present pace. It is nil if
	// it Lasts until the reset, or if there is too little to go on.
	RunsOutAt *time.Time `json:"runsOutAt"`
	Lasts     bool       `json:"lasts"`
	// CreditUSD is the paid credit that xAI would draw on once the allowance is gone.
	CreditUSD float64 `json:"creditUsd"`
	// Old is set when CheckedAt is more than OldAfter ago.
	Old bool `json:"old"`
}

// A Reading is how much of the allowance was gone at one moment.
type Reading struct {
	At          time.Time `json:"at"`
	UsedPercent float64   `json:"usedPercent"`
}

// OldAfter is the age at which an allowance figure is marked as old.
const OldAfter = 15 * time.Minute

// Capacity counts session slots.
type Capacity struct {
	Max       int `json:"max"`
	Live      int `json:"live"`
	Remaining int `json:"remaining"`
}

// A Name tells one conversation from another.
type Name struct {
	ID      string `json:"id"`
	Client  string `json:"client,omitzero"`
	Project string `json:"project"`
	// Title is the start of its first message.
	Title string `json:"title,omitzero"`
	// Kind is empty for the user's own chat. Any other works for the one whose id is Parent.
	Kind   turn.Role `json:"kind,omitzero"`
	Parent string    `json:"parent,omitzero"`
}

// A CarryOver is a history that will be sent to Grok if the user says so.
type CarryOver struct {
	Name   `json:",embed"`
	Tokens int64 `json:"tokens"`
}

// Session is a conversation that the gateway has in hand.
type Session struct {
	Name  `json:",embed"`
	Model string        `json:"model"`
	State turn.Activity `json:"state"`
	// HasSlot is false while it sleeps, or waits for one.
	HasSlot bool `json:"hasSlot"`
	// Resumable is false when ending the session ends its conversation for good.
	Resumable bool      `json:"resumable"`
	StartedAt time.Time `json:"startedAt"`
	// ClosesAt is nil while it is thinking.
	ClosesAt      *time.Time `json:"closesAt"`
	ContextTokens int64      `json:"contextTokens"`
	Spent         Spend      `json:"spent"`
}

// Saved is a resumable conversation with no session.
type Saved struct {
	Name     `json:",embed"`
	Spent    Spend     `json:"spent"`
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
