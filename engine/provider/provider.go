// Package provider serves one Grok account: it checks each request against the sign-in,
// the self-test and the limits, and hands it to a session or a one-shot run.
package provider

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/account"
	"gateway/engine/config"
	"gateway/engine/continuity"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/notice"
	"gateway/engine/oneshot"
	"gateway/engine/pause"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/savings/budget"
	"gateway/engine/savings/skills"
	"gateway/engine/selfcheck"
	"gateway/engine/session"
	"gateway/engine/turn"
)

const (
	// firstReadingWait keeps the account's first reading, which starts a CLI,
	// from competing with the gateway's own start.
	firstReadingWait = 50 * time.Millisecond
	// abandonedAfter is longer than Codex lets a command run before it reports
	// back. It sends nothing at all after Esc in a tool.
	abandonedAfter = time.Minute
	// sleepAfter is how long an idle resumable session keeps its process. Waking it
	// takes a moment and no tokens.
	sleepAfter = time.Minute
	queueLimit = 5 * time.Minute
	// sweepEvery is how often retention is applied in a gateway that keeps running.
	sweepEvery = time.Hour
)

// Shared is what a gateway's providers have in common. The functions must not block.
type Shared struct {
	StateDir  string
	Telemetry *telemetry.Log
	Ledger    *ledger.Ledger
	Skills    skills.Store
	Notices   *notice.Board
	Pause     *pause.Switch
	// Changed is called when the status may have changed, and Offered when the models may have.
	Changed, Offered func()
	OpenBrowser      func(url string)
}

// A Provider is one account: its home, its two transports and its meter.
type Provider struct {
	Shared
	ID   string
	home grok.Home

	store    *ended.Store
	Sessions *session.Registry
	oneShot  *oneshot.Transport
	budget   *budget.Budget
	Account  *account.Account
	// askedToCompact has the turn in which each conversation was last told to. One that asks
	// again without getting any further is given the error, so nothing goes round in circles.
	askedToCompact *lru.Cache[string, string]
	found          atomic.Pointer[control.CLI]
	fitness        fitness
	serving        atomic.Bool
	// detour is that of the latest client to have one, for the notices that follow no request.
	detour atomic.Pointer[turn.Detour]

	ctx       context.Context // ends when the provider closes
	cancel    context.CancelCauseFunc
	work      sync.WaitGroup
	startOnce sync.Once
	// configuring keeps older settings from reaching the sessions after newer ones.
	configuring sync.Mutex

	mu      sync.Mutex // guards the rest, and additions to work
	config  config.Provider
	savings config.Savings
	limits  config.Limits
}

// New returns a provider that has touched nothing yet. Configure it before use.
func New(shared Shared, settings config.Provider) *Provider {
	p := &Provider{Shared: shared, ID: settings.ID, home: homeOf(settings), budget: budget.New()}
	p.askedToCompact, _ = lru.New[string, string](64) // the size is valid
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.store = ended.Open(p.ID, string(p.home))
	p.oneShot = oneshot.New(p.ID, p.Telemetry, p.book)
	p.Sessions = session.NewRegistry(session.Options{
		Provider: p.ID, Home: p.home, Store: p.store, Telemetry: p.Telemetry, Budget: p.budget, Book: p.book,
		ReadAllowance: func() { p.Account.ReadSoon() }, ClearingRejected: p.clearingRejected,
		Changed: p.Changed, Ended: p.sessionEnded, Carried: p.carriedOver, RunningLong: p.runningLong,
	})
	p.Account = account.Open(account.Options{
		Home: p.home, CLI: p.CLI, Changed: p.Changed, OpenBrowser: p.OpenBrowser,
		Read: p.allowanceRead, Renewed: p.troublePassed,
	})
	return p
}

// homeOf resolves links, because the home's path is part of every record's key.
func homeOf(settings config.Provider) grok.Home { return grok.Home(private.Resolve(settings.GrokHome)) }

// Serves reports whether some settings are for this provider and its account.
func (p *Provider) Serves(settings config.Provider) bool {
	return p.ID == settings.ID && p.home == homeOf(settings)
}

// Configure applies settings.
func (p *Provider) Configure(settings config.Provider, savings config.Savings, limits config.Limits) {
	p.mu.Lock()
	p.config, p.savings, p.limits = settings, savings, limits
	p.mu.Unlock()
	p.found.Store(nil)
	p.recallSelfTest()
	p.configureSessions()
}

func (p *Provider) configureSessions() {
	p.configuring.Lock()
	defer p.configuring.Unlock()
	p.Sessions.Configure(p.CLI(), p.SessionSettings())
}

// SessionSettings are the limits that the sessions keep to.
func (p *Provider) SessionSettings() session.Settings {
	settings, savings, limits := p.Settings()
	sessions, rules := settings.Sessions, continuity.Strict
	if sessions.Mode == config.Resumable {
		rules = continuity.Resumable
	}
	_, tested := p.fitness.get()
	return session.Settings{
		Rules: rules, Max: sessions.Max, Idle: sessions.Park(), ToolWait: sessions.ToolWait(), Silence: grok.SilenceLimit,
		Sleep: sleepAfter, Abandoned: abandonedAfter, Queue: queueLimit,
		CarryOverTokens: sessions.CarryOverTokens, StepLimit: limits.StepsPerMessage, Lacks: tested.Lacks(),
		PercentLimit: limits.PercentPerMessage, Clear: savings.Context != config.FullContext, Lean: savings.Context == config.LeanContext,
	}
}

// Settings returns those in force.
func (p *Provider) Settings() (config.Provider, config.Savings, config.Limits) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.config, p.savings, p.limits
}

// CLI is the program and home that the settings name.
func (p *Provider) CLI() grok.CLI {
	settings, _, _ := p.Settings()
	return grok.CLI{Path: settings.GrokPath, Installed: installedCLI(p.StateDir), Home: p.home, Gate: p}
}

// enter counts some work that Close must wait for, unless it has begun closing.
func (p *Provider) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		p.work.Add(1)
	}
	return p.ctx.Err() == nil
}

// Start removes what dead gateways left behind, and begins the housekeeping.
// Whatever makes any of that fail also stops requests, which then say so.
func (p *Provider) Start() {
	p.startOnce.Do(func() {
		p.serving.Store(true)
		_ = p.Sessions.Sweep(p.ctx)
		if p.enter() {
			go p.keepHouse()
		}
	})
}

func (p *Provider) keepHouse() {
	defer p.work.Done()
	if !p.sleep(firstReadingWait) {
		return
	}
	p.Account.Start()
	for {
		_ = p.store.Tidy(p.ctx)
		selfcheck.Sweep(p.StateDir)
		_, _ = p.Ledger.Rows() // keeps its index current
		p.Changed()
		if !p.sleep(sweepEvery) {
			return
		}
		_ = p.Sessions.Sweep(p.ctx)
	}
}

// sleep reports false if the provider closes meanwhile.
func (p *Provider) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-p.ctx.Done():
		return false
	}
}

// Close ends every session, and returns once nothing is left running.
func (p *Provider) Close() {
	p.mu.Lock()
	p.cancel(turn.ErrQuitting)
	p.mu.Unlock()
	// Side by side, since each CLI may wait for the same refresh of the token.
	var closing sync.WaitGroup
	closing.Go(p.Account.Close)
	p.Sessions.Close()
	p.work.Wait()
	closing.Wait()
	p.store.Flush()
}
