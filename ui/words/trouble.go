package words

import (
	"slices"
	"time"

	"gateway/engine/control"
	"gateway/engine/turn"
)

// WarningLife is how long a refusal stays on show once it has stopped recurring.
const WarningLife = 30 * time.Minute

// A Trouble is the one thing that most needs saying.
type Trouble struct {
	Title, Detail string
	// Urgent is set when work is held up until the user acts.
	Urgent bool
	Remedy turn.Remedy
	// Provider is the account that it concerns.
	Provider string
}

// Worst finds what stops the whole gateway, or else an account, or else the
// latest refusal that still stands. It returns nil when all is well.
func Worst(status control.Status, now time.Time) *Trouble {
	if n := status.Problem; n != nil {
		return &Trouble{Title: Plain(n.Title), Detail: Sentence(Prose(n.Detail)), Urgent: true, Remedy: n.Remedy}
	}
	for _, p := range status.Providers {
		if n := p.CLI.Trouble; n != nil {
			return &Trouble{Title: Plain(n.Title), Detail: Prose(n.Detail), Urgent: true, Remedy: n.Remedy, Provider: p.ID}
		}
		if !p.SignedIn {
			return &Trouble{
				Title: "Sign in to " + Plain(p.Label), Detail: "Nothing can use this subscription until you do.",
				Urgent: true, Remedy: turn.Remedy{Action: turn.SignIn}, Provider: p.ID,
			}
		}
	}
	for _, n := range status.Notices {
		fault := n.Severity == turn.Fault
		if !n.Resolved && (fault || n.Severity == turn.Warning && now.Sub(n.At) < WarningLife) {
			return &Trouble{
				Title: Join(Plain(n.Title), Shorten(n.Project, 20)), Detail: Prose(n.Detail), Urgent: fault || n.Notify,
				Remedy: n.Remedy, Provider: n.Provider,
			}
		}
	}
	return nil
}

// HasOffer reports whether a remedy is a carry-over that has a row of its own.
func HasOffer(r turn.Remedy, status control.Status) bool {
	return r.Target != "" && slices.ContainsFunc(status.Providers, func(p control.Provider) bool {
		return slices.ContainsFunc(p.CarryOver, func(c control.CarryOver) bool { return c.ID == r.Target })
	})
}

// Ready reports whether the first-run checklist is complete.
func Ready(status control.Status) bool {
	if len(status.Providers) == 0 {
		return false
	}
	p := status.Providers[0]
	return p.CLI.Usable() && p.SignedIn && !CodexNeedsSetUp(status)
}

// CodexNeedsSetUp is false for someone who has no Codex, since no other client needs one.
func CodexNeedsSetUp(status control.Status) bool {
	return !status.Codex.IsSetUp() && !status.Codex.Missing
}
