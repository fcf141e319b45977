// Package selfcheck is the self-test, which finds out for nothing what a Grok CLI can
// be trusted with. It runs the CLI in a scratch home with a made-up credential, against
// a scripted back end on loopback, and holds one short conversation with it.
package selfcheck

import (
	"slices"
	"strings"
	"time"

	"gateway/engine/grok"
	"gateway/engine/turn"
)

// A Check is one thing that the self-test looks at. Checks are stored by name.
type Check string

// The checks.
const (
	OnlyOurTools Check = "only_our_tools"
	NoHiddenCall Check = "no_hidden_call"
	NoUpload     Check = "no_upload"
	NoRetry      Check = "no_retry"
	ToolStep     Check = "tool_step"
	WholeText    Check = "whole_text"
	Cancel       Check = "cancel"
	Resume       Check = "resume"
	Rewind       Check = "rewind"
	Fork         Check = "fork"
	Clear        Check = "clear"
	Search       Check = "search"
)

// checks says what follows from failing each. A CLI is refused only for doing what
// the user never asked for, because the tested release may be too old for xAI by now.
// A failure that is not unsafe and has no fallback is a warning.
var checks = map[Check]struct {
	flaw   string // follows "it"
	unsafe bool
	lack   turn.Lack
}{
	OnlyOurTools: {flaw: "offers the model tools of its own", unsafe: true},
	NoHiddenCall: {flaw: "calls the model unasked", unsafe: true},
	NoUpload:     {flaw: "uploads the conversation", unsafe: true},
	NoRetry:      {flaw: "repeats a failed model call by itself"},
	ToolStep:     {flaw: "mishandles a tool call"},
	WholeText:    {flaw: "cuts or changes long text"},
	Cancel:       {flaw: "goes on after a cancel"},
	Resume:       {flaw: "cannot resume a session", lack: turn.NoResume},
	Rewind:       {flaw: "cannot rewind a session", lack: turn.NoRewind},
	Fork:         {flaw: "cannot fork a session", lack: turn.NoFork},
	Clear:        {flaw: "cannot have old steps cleared", lack: turn.NoClear},
	Search:       {flaw: "cannot be given web search alone", lack: turn.NoSearch},
}

// A Result is what one run saw. The zero Result is that of a CLI which has had no run.
type Result struct {
	At      time.Time `json:"at"`
	Seconds float64   `json:"seconds"`
	// Failed are the checks that the CLI was seen to fail. Being slow fails none.
	Failed []Check `json:"failed"`
	// Finished is set when the run came to its end.
	Finished bool `json:"finished"`
	// Obstacle says why it did not.
	Obstacle string `json:"-"`
}

// Ran reports whether there has been a run.
func (r Result) Ran() bool { return !r.At.IsZero() }

// Refusal is why a build with this result may not be given a conversation, or nil.
func (r Result) Refusal(build grok.Build) *turn.Failure {
	if r.Settled() || build.IsTested() {
		return r.Unsafe()
	}
	return turn.ErrCLIUntested.Saying("The gateway uses this Grok CLI only once it has passed a self-test, which could not be finished "+
		"because %s. Nothing was spent, and the next request runs it again.", r.Obstacle)
}

// Settled reports whether another run would have nothing to add.
func (r Result) Settled() bool { return r.Finished || r.Unsafe() != nil }

// Lacks are the features that must give way to their fallbacks.
func (r Result) Lacks() (lacks turn.Lack) {
	for _, check := range r.Failed {
		lacks |= checks[check].lack
	}
	return lacks
}

// Unsafe is why the CLI must not be used, or nil.
func (r Result) Unsafe() *turn.Failure {
	if flaws := r.flaws(func(c Check) bool { return checks[c].unsafe }); flaws != "" {
		return turn.ErrCLIUnsafe.Saying("The gateway does not use this Grok CLI, because in a self-test it %s.", flaws)
	}
	return nil
}

// Warning tells of the flaws that nothing makes up for, or is nil.
func (r Result) Warning() *turn.Failure {
	if flaws := r.flaws(func(c Check) bool { return !checks[c].unsafe && checks[c].lack == 0 }); flaws != "" {
		return turn.ErrCLIFlawed.Saying("The gateway still uses this Grok CLI, but in a self-test it %s.", flaws)
	}
	return nil
}

// Summary says in a phrase what was found.
func (r Result) Summary() string {
	switch flaws := r.flaws(func(Check) bool { return true }); {
	case !r.Settled():
		return "it could not be finished, because " + r.Obstacle
	case r.Lacks()&^(turn.NoClear|turn.NoSearch) != 0 && r.Unsafe() == nil:
		return "the CLI " + flaws + "; where a session falls short, its history is carried over"
	case flaws != "":
		return "the CLI " + flaws
	default:
		return "the CLI passed every check"
	}
}

func (r Result) flaws(wanted func(Check) bool) string {
	var flaws []string
	for _, check := range r.Failed {
		if known, ok := checks[check]; ok && wanted(check) {
			flaws = append(flaws, known.flaw)
		}
	}
	return strings.Join(flaws, " and ")
}

func (r *Result) failUnless(passed bool, check Check) {
	if !passed && !slices.Contains(r.Failed, check) {
		r.Failed = append(r.Failed, check)
	}
}
