package words

import (
	"strings"
	"time"

	"gateway/engine/control"
)

// WarningLife is how long a refusal stays on show once it has stopped recurring.
const WarningLife = 30 * time.Minute

// A Trouble is the one thing that most needs saying.
type Trouble struct {
	Title, Detail string
	// Urgent is set when work is held up until the user acts.
	Urgent bool
	Remedy Remedy
	// Provider is the one to sign in to.
	Provider string
}

// A Remedy is a button's label. The empty one leaves it to the detail.
type Remedy string

// The remedies.
const (
	TryAgain Remedy = "Try Again"
	SignIn   Remedy = "Sign In…"
)

// Worst finds what stops the whole gateway, or else an account, or else the
// latest refusal that still stands. It returns nil when all is well.
func Worst(status control.Status, now time.Time) *Trouble {
	if n := status.Problem; n != nil {
		return &Trouble{Title: Plain(n.Title), Detail: Sentence(Plain(n.Detail)), Urgent: true, Remedy: TryAgain}
	}
	for _, p := range status.Providers {
		if p.CLI.Path == "" {
			return &Trouble{Title: "The Grok CLI was not found", Detail: Plain(p.CLI.Problem), Urgent: true, Remedy: TryAgain}
		}
		if !p.SignedIn {
			return &Trouble{
				Title: "Sign in to " + Plain(p.Label), Detail: "Codex cannot use this subscription until you do.",
				Urgent: true, Remedy: SignIn, Provider: p.ID,
			}
		}
	}
	for _, n := range status.Notices {
		fault := n.Severity == control.Fault
		if !n.Resolved && (fault || n.Severity == control.Warning && now.Sub(n.At) < WarningLife) {
			return &Trouble{Title: Join(Plain(n.Title), Shorten(n.Project, 20)), Detail: Advice(n.Detail), Urgent: fault || n.Notify}
		}
	}
	return nil
}

// The longer commands come first, because the first that matches is taken.
var controls = strings.NewReplacer(
	"`gateway sessions end --idle`", "End Idle Sessions",
	"grokSessions.max", "the limit in Settings",
	"run `gateway setup codex --resumable`", "turn on Keep Conversations Resumable",
	"Run `gateway setup codex`", "Choose Set Up Codex",
	"Run `gateway records clear`", "Choose Clear Ended Records",
	"`gateway records clear`", "Clear Ended Records",
	"run `gateway doctor`", "open the Doctor",
)

// Advice names the app's own controls where a message, which was written to be
// read in Codex, names a command.
func Advice(message string) string { return controls.Replace(Plain(message)) }

// Ready reports whether the first-run checklist is complete.
func Ready(status control.Status) bool {
	if len(status.Providers) == 0 {
		return false
	}
	p := status.Providers[0]
	return p.CLI.Path != "" && p.SignedIn && status.Codex.IsSetUp()
}
