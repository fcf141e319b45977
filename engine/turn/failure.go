package turn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Failure is an error that is fit to show. It is always in our own words:
// nothing that a provider or a conversation said goes into one. Every failure
// starts as a row of the table that define builds.
type Failure struct {
	// Cause names the row. Code is its class, and Reason is set for a refusal.
	Cause  Cause
	Code   Code
	Reason Reason

	// Title fits a menu row. Sentence says what happened, and what to do about
	// it unless Remedy does.
	Title, Sentence string
	Remedy          Remedy
	Severity        Severity
	// Notify is set when it deserves a desktop notification.
	Notify bool

	// Status and ClientCode stand in for Code's, for a client that would mistake those.
	Status     int
	ClientCode Code

	Upstream        int       // xAI's HTTP status, if it gave one
	ResetsAt        time.Time // when a spent allowance comes back, if known
	CarryOverTokens int       // the size of a history that awaits the user's consent
}

// A Cause is a fixed word for exactly what went wrong.
type Cause string

// Severity says how much a failure matters to the user.
type Severity string

// The severities.
const (
	Info    Severity = "info"    // the user asked for it, or need do nothing
	Warning Severity = "warning" // a request was refused or failed
	Fault   Severity = "fault"   // nothing works until the user acts
)

// Error is the message for a client or a terminal.
func (f *Failure) Error() string { return strings.TrimSpace(f.Sentence + " " + f.Remedy.Sentence()) }

// Is makes errors.Is compare causes, so that a copy matches its row.
func (f *Failure) Is(target error) bool {
	other, ok := target.(*Failure)
	return ok && other.Cause == f.Cause
}

// Unspent reports whether xAI turned a model call down, which costs nothing.
func (f *Failure) Unspent() bool {
	return f.Upstream != 0 || slices.Contains([]Code{SignedOut, AllowanceSpent, RateLimited, ContextFull, Rejected}, f.Code)
}

// Passing reports whether the same request may work later.
func (f *Failure) Passing() bool {
	return f.Reason == Interrupted || slices.Contains([]Code{SignedOut, RateLimited, AllowanceSpent, Temporary, CLIFailed}, f.Code)
}

// Shared reports whether the trouble is the account's or the gateway's, so that any
// conversation's success shows that it has passed. Any other is one conversation's own.
func (f *Failure) Shared() bool {
	return f.Severity == Fault || f.Code.Status() != 400 || f.Reason == Capacity || f.Is(ErrPaidCredit) || f.Is(ErrReserve)
}

// Saying returns a copy of f with a more exact sentence.
func (f Failure) Saying(format string, args ...any) *Failure {
	f.Sentence = fmt.Sprintf(format, args...)
	return &f
}

// Offering returns a copy of f with another remedy.
func (f Failure) Offering(remedy Remedy) *Failure {
	f.Remedy = remedy
	return &f
}

// AsFailure returns the Failure in err, or else the fallback, which keeps err's
// own text from reaching anyone.
func AsFailure(err error, fallback *Failure) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return fallback
}

// table has every row, in the order in which the package defines them.
var table []*Failure

func define(f Failure) *Failure {
	f.Code, f.Severity = cmp.Or(f.Code, Refused), cmp.Or(f.Severity, Warning)
	table = append(table, &f)
	return &f
}

// Failure returns the cause's row, or nil for a cause that this release lacks.
func (c Cause) Failure() *Failure {
	for _, f := range table {
		if f.Cause == c {
			return f
		}
	}
	return nil
}
