package engine

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// How old a reading of the account may be before each occasion renews it.
const (
	afterTurn  = time.Minute
	onLooking  = 5 * time.Minute
	onBadModel = 5 * time.Second
)

// readingWait is how long a request waits for a reading that it cannot do without.
const readingWait = 5 * time.Second

// An account keeps the latest reading of a subscription. Each reading takes a
// short-lived CLI, so no process stays running for it.
type account struct {
	provider *provider

	mu       sync.Mutex // guards the rest
	cached   cachedAccount
	tried    time.Time     // when the last reading began
	reading  chan struct{} // closed when the reading in progress ends
	later    *time.Timer   // a reading that waits for its minute
	readOnce bool          // a reading has ended
	rejected bool          // xAI turned down the credential that is there
}

// cachedAccount is kept on disk, so that the list of models is there at start.
type cachedAccount struct {
	grok.Account `json:",inline"`
	// Warned is the highest threshold that the user was told of in this period.
	Warned float64 `json:"warned"`
}

func (a *account) path() string { return a.provider.home.Own("account.json") }

func openAccount(p *provider) *account {
	a := &account{provider: p}
	if data, err := os.ReadFile(a.path()); err != nil || json.Unmarshal(data, &a.cached) != nil {
		a.cached = cachedAccount{}
	}
	return a
}

// refresh starts a reading unless one began within maxAge. It returns a channel
// that closes when the reading in progress ends, or nil if there is none.
func (a *account) refresh(maxAge time.Duration) <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The monotonic clock stops while the machine sleeps, and the wall clock can be set back.
	age := max(time.Since(a.tried), time.Since(a.tried.Round(0)))
	if a.reading != nil || age < maxAge || !a.provider.home.SignedIn() {
		return a.reading
	}
	done := make(chan struct{})
	if a.provider.spawn(func() { a.read(done) }) {
		a.tried, a.reading = time.Now(), done
	}
	return a.reading
}

func await(ctx context.Context, done <-chan struct{}, limit time.Duration) {
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(limit):
		}
	}
}

func (a *account) read(done chan struct{}) {
	p := a.provider
	// A CLI that has just lost its sign-in lists its built-in models instead.
	if fresh, err := p.cli().Account(p.ctx); err == nil && p.home.SignedIn() {
		if crossed := a.keep(fresh); crossed > 0 {
			p.notices.post(allowanceNotice(p.id, crossed, fresh.Allowance.ResetsAt))
		}
	}
	a.mu.Lock()
	a.reading, a.readOnce = nil, true
	a.mu.Unlock()
	close(done)
	p.options.Changed()
	p.options.Offered()
}

func (a *account) keep(fresh grok.Account) (crossed float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	crossed = a.cached.update(fresh)
	if data, err := json.Marshal(a.cached); err == nil {
		_ = private.WriteFile(a.path(), data) // only a cache
	}
	return crossed
}

// The percentages at which the user is told, once in each period.
const (
	nearlySpent = 90.0
	spent       = 100.0
)

// update takes a new reading, and returns the threshold that it has just passed.
func (c *cachedAccount) update(fresh grok.Account) (crossed float64) {
	was := c.Account
	c.Account = fresh
	if fresh.Email != was.Email && fresh.Email != "" {
		c.Warned = 0
	} else if fresh.MeteredAt.IsZero() { // an old figure is better than none
		c.Plan, c.Allowance, c.MeteredAt = was.Plan, was.Allowance, was.MeteredAt
		return 0
	}
	used := fresh.Allowance.UsedPercent
	if used == nil {
		return 0
	}
	if *used < nearlySpent || fresh.Allowance.ResetsAt.Sub(was.Allowance.ResetsAt) > time.Hour {
		c.Warned = 0
	}
	for _, threshold := range []float64{nearlySpent, spent} {
		if *used >= threshold && c.Warned < threshold {
			c.Warned, crossed = threshold, threshold
		}
	}
	return crossed
}

func allowanceNotice(provider string, threshold float64, resets time.Time) control.Notice {
	n := control.Notice{
		Provider: provider, Severity: control.Warning, Notify: true, Code: allowanceLow,
		Title: fmt.Sprintf("Over %.0f%% of the Grok allowance is used", threshold), Detail: "Grok did not say when it resets.",
	}
	if threshold == spent {
		n.Code, n.Title = control.NoticeCode(turn.AllowanceSpent), failureTitles[turn.AllowanceSpent]
	}
	if !resets.IsZero() {
		n.Detail = "It resets on " + resets.Local().Format("Monday 2 January at 15:04") + "."
	}
	return n
}

func (a *account) snapshot() (cached grok.Account, rejected bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.cached.Account, a.rejected
}

// models waits for a reading only when there has never been one.
func (a *account) models(ctx context.Context) []turn.Model {
	if cached, _ := a.snapshot(); len(cached.Models) > 0 || cached.Version != "" {
		return cached.Models
	}
	return a.freshModels(ctx, afterTurn)
}

// freshModels waits for a reading unless one began within maxAge.
func (a *account) freshModels(ctx context.Context, maxAge time.Duration) []turn.Model {
	await(ctx, a.refresh(maxAge), readingWait)
	cached, _ := a.snapshot()
	return cached.Models
}

// allowance is unknown once the period that it was read in has ended.
func (a *account) allowance() turn.Allowance {
	cached, _ := a.snapshot()
	if resets := cached.Allowance.ResetsAt; resets.After(cached.MeteredAt) && time.Now().After(resets) {
		return turn.Allowance{}
	}
	return cached.Allowance
}

// worked follows a successful turn with a reading, as soon as one is due.
func (a *account) worked() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rejected = false
	a.schedule()
}

func (a *account) schedule() {
	if a.later != nil || a.provider.ctx.Err() != nil {
		return
	}
	a.later = time.AfterFunc(afterTurn-min(time.Since(a.tried), afterTurn), func() {
		a.stop()
		a.refresh(afterTurn)
	})
}

func (a *account) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.later != nil {
		a.later.Stop()
		a.later = nil
	}
}

// failed learns from a failure, and adds to it what the account knows.
func (a *account) failed(f *turn.Failure) *turn.Failure {
	if f.Code == turn.AllowanceSpent {
		f = new(*f)
		if resets := a.allowance().ResetsAt; resets.After(time.Now()) {
			f.ResetsAt = resets
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch f.Code {
	case turn.SignedOut:
		a.rejected = a.provider.home.SignedIn()
	case turn.AllowanceSpent:
		a.schedule()
	default:
	}
	return f
}

// renew follows a sign-in or sign-out, after which nothing known still holds.
func (a *account) renew(ctx context.Context) {
	a.mu.Lock()
	tooEarly := a.reading
	a.mu.Unlock()
	await(ctx, tooEarly, readingWait)
	a.mu.Lock()
	a.rejected = false
	if !a.provider.home.SignedIn() {
		a.cached = cachedAccount{Account: grok.Account{Version: a.cached.Version, Models: a.cached.Models}}
		_ = os.Remove(a.path())
	}
	a.mu.Unlock()
	await(ctx, a.refresh(0), readingWait)
	a.provider.notices.resolve(a.provider.id)
	a.provider.options.Changed()
}
