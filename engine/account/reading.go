package account

import (
	"context"
	"encoding/json/v2"
	"time"

	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
)

// How old a reading may be before each occasion renews it.
const (
	afterTurn  = time.Minute
	onLooking  = 5 * time.Minute
	onBadModel = 5 * time.Second
)

// readingWait is how long a request waits for a reading that it cannot do without.
const readingWait = 5 * time.Second

// Start begins the first reading.
func (a *Account) Start() { a.refresh(afterTurn) }

// Look renews a stale reading for someone who is looking at it, and waits for that.
func (a *Account) Look(ctx context.Context) { await(ctx, a.refresh(onLooking)) }

// refresh starts a reading unless one began within maxAge. It returns a channel
// that closes when the reading in progress ends, or nil if there is none.
func (a *Account) refresh(maxAge time.Duration) <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The monotonic clock stops while the machine sleeps, and the wall clock can be set back.
	age := max(time.Since(a.tried), time.Since(a.tried.Round(0)))
	if a.reading == nil && age >= maxAge && a.ctx.Err() == nil && a.Home.SignedIn() {
		a.tried, a.reading = time.Now(), make(chan struct{})
		a.work.Go(a.read)
	}
	return a.reading
}

// schedule has a reading made once one is due. The caller holds mu.
func (a *Account) schedule() {
	if a.later != nil || a.ctx.Err() != nil {
		return
	}
	a.later = time.AfterFunc(afterTurn-min(time.Since(a.tried), afterTurn), func() {
		a.mu.Lock()
		a.later = nil
		a.mu.Unlock()
		a.refresh(afterTurn)
	})
}

func await(ctx context.Context, done <-chan struct{}) {
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(readingWait):
		}
	}
}

func (a *Account) read() {
	crossed := 0.0
	// A CLI that has just lost its sign-in lists its built-in models instead.
	if fresh, err := a.CLI().Account(a.ctx); err == nil && a.Home.SignedIn() {
		crossed = a.keep(fresh)
	}
	a.Read(crossed)
	a.mu.Lock()
	close(a.reading)
	a.reading, a.readOnce = nil, true
	a.mu.Unlock()
	a.Changed()
}

func (a *Account) keep(fresh grok.Account) (crossed float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	crossed = a.known.update(fresh)
	if data, err := json.Marshal(a.known); err == nil {
		_ = private.WriteFileQuickly(a.path(), data) // only a cache
	}
	return crossed
}

// A cache is kept on disk, so that the list of models is there at start.
type cache struct {
	grok.Account `json:",embed"`
	// Warned is the highest threshold that the user was told of in this period.
	Warned float64 `json:"warned"`
	// Readings are some of this period's, oldest first.
	Readings []Reading `json:"readings,omitempty"`
}

// The percentages at which the user is told, once in each period.
const (
	NearlySpent = 90.0
	Spent       = 100.0
)

// update takes a new reading, and returns the threshold that it has just passed.
func (c *cache) update(fresh grok.Account) (crossed float64) {
	was := c.Account
	c.Account = fresh
	if fresh.Email != was.Email && fresh.Email != "" {
		c.Warned, c.Readings = 0, nil
	} else if fresh.MeteredAt.IsZero() { // an old figure is better than none
		c.Plan, c.Allowance, c.MeteredAt = was.Plan, was.Allowance, was.MeteredAt
		return 0
	}
	used := fresh.Allowance.UsedPercent
	if used == nil {
		return 0
	}
	if *used < NearlySpent || fresh.Allowance.ResetsAt.Sub(was.Allowance.ResetsAt) > time.Hour {
		c.Warned = 0
	}
	c.Readings = withReading(c.Readings, Reading{At: fresh.MeteredAt, UsedPercent: *used}, fresh.Allowance.StartedAt)
	for _, threshold := range []float64{NearlySpent, Spent} {
		if *used >= threshold && c.Warned < threshold {
			c.Warned, crossed = threshold, threshold
		}
	}
	return crossed
}
