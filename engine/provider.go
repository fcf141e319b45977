package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"gateway/engine/account"
	"gateway/engine/config"
	"gateway/engine/continuity"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/oneshot"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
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

// A provider is one account: its home, its two transports and its meter.
type provider struct {
	id      string
	home    grok.Home
	state   string // the state folder
	options Options
	notices *board
	shared  stateFiles
	brake   *brake

	store    *ended.Store
	sessions *session.Registry
	oneShot  *oneshot.Transport
	account  *account.Account
	squeezed squeezes
	found    atomic.Pointer[control.CLI]
	fitness  fitness
	serving  atomic.Bool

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

func newProvider(e *Engine, settings config.Provider) *provider {
	p := &provider{
		id: settings.ID, home: homeOf(settings), options: e.options, notices: &e.notices, shared: e.shared, brake: &e.brake,
		state: e.config.StateDirectory, squeezed: newSqueezes(),
	}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.store = ended.Open(p.id, string(p.home))
	p.oneShot = oneshot.New(p.id, p.shared.telemetry, p.shared.ledger)
	p.sessions = session.NewRegistry(session.Options{
		Provider: p.id, Home: p.home, Store: p.store, Telemetry: p.shared.telemetry, Ledger: p.shared.ledger,
		Changed: p.options.Changed, Ended: p.sessionEnded, Carried: p.carriedOver, RunningLong: p.runningLong,
	})
	p.account = account.Open(account.Options{
		Home: p.home, CLI: p.cli, Changed: p.options.Changed, OpenBrowser: p.options.OpenBrowser,
		Read: p.allowanceRead, Renewed: p.troublePassed,
	})
	return p
}

// homeOf resolves links, because the home's path is part of every record's key.
func homeOf(settings config.Provider) grok.Home { return grok.Home(private.Resolve(settings.GrokHome)) }

func (p *provider) serves(settings config.Provider) bool {
	return p.id == settings.ID && p.home == homeOf(settings)
}

func (p *provider) configure(settings config.Provider, savings config.Savings, limits config.Limits) {
	p.mu.Lock()
	p.config, p.savings, p.limits = settings, savings, limits
	p.mu.Unlock()
	p.found.Store(nil)
	p.recallSelfTest()
	p.configureSessions()
}

func (p *provider) configureSessions() {
	p.configuring.Lock()
	defer p.configuring.Unlock()
	p.sessions.Configure(p.cli(), p.sessionSettings())
}

func (p *provider) sessionSettings() session.Settings {
	settings, _, limits := p.settings()
	sessions, rules := settings.Sessions, continuity.Strict
	if sessions.Mode == config.Resumable {
		rules = continuity.Resumable
	}
	_, tested := p.fitness.get()
	return session.Settings{
		Rules: rules, Max: sessions.Max, Idle: sessions.Park(), ToolWait: sessions.ToolWait(), Silence: grok.SilenceLimit,
		Sleep: sleepAfter, Abandoned: abandonedAfter, Queue: queueLimit,
		CarryOverTokens: sessions.CarryOverTokens, StepLimit: limits.StepsPerMessage, Lacks: tested.Lacks(),
	}
}

func (p *provider) settings() (config.Provider, config.Savings, config.Limits) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.config, p.savings, p.limits
}

func (p *provider) cli() grok.CLI {
	settings, _, _ := p.settings()
	return grok.CLI{Path: settings.GrokPath, Installed: installedCLI(p.state), Home: p.home, Gate: p}
}

// enter counts some work that close must wait for, unless it has begun closing.
func (p *provider) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		p.work.Add(1)
	}
	return p.ctx.Err() == nil
}

// start removes what dead gateways left behind, and begins the housekeeping.
// Whatever makes any of that fail also stops requests, which then say so.
func (p *provider) start() {
	p.startOnce.Do(func() {
		p.serving.Store(true)
		_ = p.sessions.Sweep(p.ctx)
		if p.enter() {
			go p.keepHouse()
		}
	})
}

func (p *provider) keepHouse() {
	defer p.work.Done()
	if !p.sleep(firstReadingWait) {
		return
	}
	p.account.Start()
	for {
		_ = p.store.Tidy(p.ctx)
		selfcheck.Sweep(p.state)
		_, _ = p.shared.ledger.Rows() // keeps its index current
		p.options.Changed()
		if !p.sleep(sweepEvery) {
			return
		}
		_ = p.sessions.Sweep(p.ctx)
	}
}

// sleep reports false if the provider closes meanwhile.
func (p *provider) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-p.ctx.Done():
		return false
	}
}

func (p *provider) close() {
	p.mu.Lock()
	p.cancel(turn.ErrQuitting)
	p.mu.Unlock()
	// Side by side, since each CLI may wait for the same refresh of the token.
	var closing sync.WaitGroup
	closing.Go(p.account.Close)
	p.sessions.Close()
	p.work.Wait()
	closing.Wait()
	p.store.Flush()
}
