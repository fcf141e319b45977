package account

import (
	"cmp"
	"context"
	"time"

	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
)

// How old a reading may be before each occasion renews it.
const (
	afterTurn    = time.Minute
	afterRefusal = time.Second
	afterMessage = time.Second
	onLooking    = 5 * time.Minute
	onBadModel   = 5 * time.Second
)

// readingWait is how long a request waits for a reading that it cannot do without.
const readingWait = 5 * time.Second

const (
	// clockCheck is how often the clock is compared with the reset time. One long timer
	// would not do, since timers stand still while the machine sleeps.
	clockCheck = 10 * time.Second
	// maxResetGap is the longest wait between readings that are to find a new period.
	maxResetGap = 15 * time.Minute
)

// Start begins the first reading, and has another made after each reset.
func (a *Account) Start() {
	a.refresh(afterTurn)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() == nil {
		a.work.Go(a.followResets)
	}
}

// followResets reads the allowance once its period is over, and then ever more slowly
// for as long as xAI is out of reach or goes on reporting that period.
func (a *Account) followResets() {
	var gap time.Duration
	for tick := time.Tick(clockCheck); ; {
		select {
		case <-tick:
		case <-a.ctx.Done():
			return
		}
		a.mu.Lock()
		resets := a.known.Allowance.ResetsAt
		a.mu.Unlock()
		if resets.IsZero() || time.Now().Before(resets) {
			gap = 0
			continue
		}
		if reading := a.refresh(gap); reading != nil {
			gap = min(2*gap+clockCheck/2, maxResetGap)
		}
	}
}

// ReadSoon has a reading begin, now or in a moment, and does not wait for it.
func (a *Account) ReadSoon() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.schedule(afterMessage)
}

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
		a.tried, a.wanted, a.reading = time.Now(), 0, make(chan struct{})
		a.work.Go(a.read)
	}
	return a.reading
}

// schedule has a reading made once the last one is gap old, unless one is due sooner.
// The caller holds mu.
func (a *Account) schedule(gap time.Duration) {
	if a.ctx.Err() != nil {
		return
	}
	if a.later != nil {
		a.later.Stop()
	}
	gap = min(gap, cmp.Or(a.wanted, gap))
	a.wanted, a.later = gap, time.AfterFunc(gap-time.Since(a.tried), func() { a.refresh(gap) })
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
	var news News
	began := time.Now()
	// A CLI that has just lost its sign-in lists its built-in models instead.
	if fresh, err := a.fetch(a.ctx); err == nil && a.Home.SignedIn() {
		news = a.keep(fresh)
	}
	news.Began = began
	a.Read(news)
	a.mu.Lock()
	close(a.reading)
	a.reading, a.readOnce = nil, true
	if a.wanted > 0 { // it was asked for while this one was under way
		a.schedule(a.wanted)
	}
	a.mu.Unlock()
	a.Changed()
}

func (a *Account) keep(fresh grok.Account) News {
	a.mu.Lock()
	defer a.mu.Unlock()
	news := a.known.update(fresh)
	private.WriteCache(a.path(), a.known)
	return news
}

// A cache is kept on disk, so that the list of models is there at start.
type cache struct {
	grok.Account `json:",embed"`
	// Warned is the highest threshold that the user was told of in this period.
	Warned float64 `json:"warned"`
	// Out is set from when the user is told that the allowance has run out until it is back.
	Out bool `json:"out,omitzero"`
	// Readings are some of this period's, oldest first.
	Readings []Reading `json:"readings,omitempty"`
}

// The percentages at which the user is told, once in each period.
const (
	NearlySpent = 90.0
	Spent       = 100.0
)

// News is what a reading has shown, besides the account itself.
type News struct {
	// Build is the CLI that was asked, or zero if none answered.
	Build grok.Build
	// Used is the percentage that xAI gave, if any, in a reading that began at a time.
	Used  *float64
	Began time.Time
	// Crossed is the threshold that has just been passed, or 0.
	Crossed float64
	// Reset is set when the allowance has been filled again.
	Reset bool
	// Back is set, once, when there is allowance again after it ran out.
	Back bool
}

// update takes a new reading.
func (c *cache) update(fresh grok.Account) News {
	wasSpent := c.Allowance.Spent()
	news := c.compare(fresh)
	refilled := news.Reset || wasSpent && news.Used != nil
	news.Back = c.Out && refilled && !c.Allowance.Spent()
	c.Out = c.Out && !news.Back || news.Crossed == Spent
	return news
}

// compare puts a reading in the last one's place, and says how they differ.
func (c *cache) compare(fresh grok.Account) (news News) {
	was := c.Account
	c.Account, news.Build = fresh, fresh.Build
	if fresh.Email != was.Email && fresh.Email != "" {
		c.Warned, c.Out, c.Readings = 0, false, nil
	} else if fresh.MeteredAt.IsZero() { // an old figure is better than none
		c.Plan, c.Allowance, c.MeteredAt = was.Plan, was.Allowance, was.MeteredAt
		return news
	}
	if news.Reset = isNewPeriod(was.Allowance.ResetsAt, fresh); news.Reset {
		c.Warned = 0
	}
	used := fresh.Allowance.UsedPercent
	if used == nil { // as it is at the start of a period, since xAI leaves a zero out
		return news
	}
	news.Used = used
	if *used < NearlySpent {
		c.Warned, news.Reset = 0, news.Reset || was.Allowance.Spent()
	}
	c.Readings = withReading(c.Readings, Reading{At: fresh.MeteredAt, UsedPercent: *used}, fresh.Allowance.StartedAt)
	for _, threshold := range []float64{NearlySpent, Spent} {
		if *used >= threshold && c.Warned < threshold {
			c.Warned, news.Crossed = threshold, threshold
		}
	}
	return news
}

// isNewPeriod reports whether a reading is of a later period than the one that was to
// end at a time. An end that only shifts a little before it is due is the same end.
func isNewPeriod(oldEnd time.Time, fresh grok.Account) bool {
	end := fresh.Allowance.ResetsAt
	return !oldEnd.IsZero() && (end.Sub(oldEnd) > time.Hour || !fresh.MeteredAt.Before(oldEnd) && end.After(fresh.MeteredAt))
}
