// Package account knows one Grok subscription: its sign-in, its models, how much of
// its allowance is left and how long that will last, and whether more may be spent.
package account

import (
	"context"
	"os"
	"sync"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// Options are what an Account works with. All are required, and no function may block.
type Options struct {
	Home grok.Home
	CLI  func() grok.CLI
	// Changed is called when anything on show changes. Read is called after each
	// reading.
	Changed func()
	Read    func(News)
	// Renewed is called after a sign-in or a sign-out.
	Renewed     func()
	OpenBrowser func(url string)
}

// An Account keeps the latest reading of a subscription. Each reading takes a
// short-lived CLI, so no process stays running for it.
type Account struct {
	Options
	ctx    context.Context // ends with Close
	cancel context.CancelFunc
	work   sync.WaitGroup
	fetch  func(context.Context) (grok.Account, error)

	mu       sync.Mutex // guards the rest, and additions to work
	known    cache
	tried    time.Time     // when the last reading began
	reading  chan struct{} // closed when the reading in progress ends
	wanted   time.Duration // how long after tried another reading is due, or 0 for none
	later    *time.Timer   // starts that reading
	readOnce bool          // a reading has ended
	rejected bool          // xAI turned down the credential that is there
	login    *control.Login
	endLogin context.CancelFunc
}

// Open returns an account as it was last read.
func Open(options Options) *Account {
	a := &Account{Options: options}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	a.fetch = func(ctx context.Context) (grok.Account, error) { return a.CLI().Account(ctx) }
	a.known = private.ReadCache[cache](a.path())
	return a
}

func (a *Account) path() string { return a.Home.Own("account.json") }

// Close returns once no reading or sign-in is left running.
func (a *Account) Close() {
	a.mu.Lock()
	a.cancel()
	if a.later != nil {
		a.later.Stop()
	}
	a.mu.Unlock()
	a.work.Wait()
}

// A Status is what is known of an account.
type Status struct {
	grok.Account
	SignedIn bool
	Login    *control.Login
	Readings []Reading
}

// Status leaves the allowance unknown once the period that it was read in has ended.
func (a *Account) Status() Status {
	signedIn := a.Home.SignedIn()
	status := a.status()
	status.SignedIn = status.SignedIn && signedIn
	return status
}

func (a *Account) status() Status {
	a.mu.Lock()
	defer a.mu.Unlock()
	status := Status{Account: a.known.Account, SignedIn: !a.rejected, Login: a.login, Readings: a.known.Readings}
	if resets := status.Allowance.ResetsAt; resets.After(status.MeteredAt) && time.Now().After(resets) {
		status.Allowance, status.Readings = turn.Allowance{}, nil
	}
	return status
}

// Allowance is that of Status.
func (a *Account) Allowance() turn.Allowance { return a.status().Allowance }

// Worked follows a successful turn with a reading, as soon as one is due.
func (a *Account) Worked() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rejected = false
	a.noteOut(a.known.Out && a.known.Allowance.Spent()) // paid credit works while it is spent
	a.schedule(afterTurn)
}

// Failed learns from a failure, and adds to it what the account knows.
func (a *Account) Failed(f *turn.Failure) *turn.Failure {
	if f.AwaitsReset() {
		f = withReset(*f, a.Allowance(), time.Now())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteOut(a.known.Out || f.AwaitsReset())
	switch f.Code {
	case turn.SignedOut:
		a.rejected = a.Home.SignedIn()
	case turn.AllowanceSpent:
		a.schedule(afterRefusal)
	default:
	}
	return f
}

// withReset adds when the allowance comes back. xAI refuses in the same way over billing,
// so only the meter can say that it is spent.
func withReset(f turn.Failure, allowance turn.Allowance, now time.Time) *turn.Failure {
	if f.Code == turn.AllowanceSpent && allowance.Spent() {
		f.Title, f.Sentence = SpentTitle, "The Grok allowance is spent, so wait for the reset or use another provider."
	}
	if allowance.ResetsAt.After(now) {
		f.ResetsAt = allowance.ResetsAt
		f.Sentence += " The reset is due " + control.Moment(f.ResetsAt, now) + "."
	}
	return &f
}

// SpentTitle heads the news that nothing is left.
const SpentTitle = "The Grok allowance is spent"

// noteOut keeps Out, across a restart too. The caller holds mu.
func (a *Account) noteOut(out bool) {
	if a.known.Out != out {
		a.known.Out = out
		private.WriteCache(a.path(), a.known)
	}
}

// Renew follows a sign-in or sign-out, after which nothing known still holds.
func (a *Account) Renew(ctx context.Context) {
	a.mu.Lock()
	tooEarly := a.reading
	a.mu.Unlock()
	await(ctx, tooEarly)
	a.mu.Lock()
	a.rejected = false
	if !a.Home.SignedIn() {
		a.known = cache{Build: a.known.Build, Models: a.known.Models}
		_ = os.Remove(a.path())
	}
	a.mu.Unlock()
	await(ctx, a.refresh(0))
	a.Renewed()
	a.Changed()
}
