package engine

import (
	"context"
	"sync"
	"time"

	"gateway/engine/config"
	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/live"
	"gateway/engine/oneshot"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

const (
	// firstReadingWait keeps the account's first reading, which starts a CLI,
	// from competing with the gateway's own start.
	firstReadingWait = 50 * time.Millisecond
	// abandonedAfter is longer than Codex lets a command run before it reports
	// back. It sends nothing at all after Esc in a tool.
	abandonedAfter = time.Minute
	// sweepEvery is how often retention is applied in a gateway that keeps running.
	sweepEvery = time.Hour
)

// A provider is one account: its home, its two transports and its meter.
type provider struct {
	id      string
	home    grok.Home
	options Options
	notices *board
	shared  stateFiles

	store   *ended.Store
	live    *live.Registry
	oneShot *oneshot.Transport
	account *account
	login   login

	ctx       context.Context // ends when the provider closes
	cancel    context.CancelCauseFunc
	work      sync.WaitGroup
	startOnce sync.Once

	mu      sync.Mutex // guards the rest, and additions to work
	config  config.Provider
	savings config.Savings
	limits  config.Limits
}

func newProvider(e *Engine, settings config.Provider) *provider {
	p := &provider{id: settings.ID, home: homeOf(settings), options: e.options, notices: &e.notices, shared: e.shared}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.store = ended.Open(p.id, string(p.home))
	p.oneShot = oneshot.New(p.id, p.shared.telemetry, p.shared.ledger)
	p.live = live.NewRegistry(live.Options{
		Provider: p.id, Home: p.home, Store: p.store, Telemetry: p.shared.telemetry, Ledger: p.shared.ledger,
		Changed: p.options.Changed,
		Ended:   func(view live.View, reason turn.Reason) { p.notices.post(endingNotice(p.id, view, reason)) },
	})
	p.account = openAccount(p)
	return p
}

// homeOf resolves links, because the home's path is part of every record's key.
func homeOf(settings config.Provider) grok.Home { return grok.Home(private.Resolve(settings.GrokHome)) }

// CLIFor returns the CLI that a provider's settings describe.
func CLIFor(settings config.Provider) grok.CLI {
	return grok.CLI{Path: settings.GrokPath, Home: homeOf(settings)}
}

func (p *provider) serves(settings config.Provider) bool {
	return p.id == settings.ID && p.home == homeOf(settings)
}

func (p *provider) configure(settings config.Provider, savings config.Savings, limits config.Limits) {
	p.mu.Lock()
	p.config, p.savings, p.limits = settings, savings, limits
	p.mu.Unlock()
	sessions, rules := settings.Sessions, continuity.Strict
	if sessions.Mode == config.Resumable {
		rules = continuity.Resumable
	}
	p.live.Configure(p.cli(), live.Settings{
		Rules: rules, Max: sessions.Max, Park: sessions.Park(), ToolWait: sessions.ToolWait(),
		Silence: grok.SilenceLimit, Abandoned: abandonedAfter,
	})
}

func (p *provider) settings() (config.Provider, config.Savings) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.config, p.savings
}

func (p *provider) cli() grok.CLI {
	settings, _ := p.settings()
	return grok.CLI{Path: settings.GrokPath, Home: p.home}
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

func (p *provider) spawn(work func()) bool {
	if !p.enter() {
		return false
	}
	go func() {
		defer p.work.Done()
		work()
	}()
	return true
}

// start removes what dead gateways left behind, and begins the housekeeping.
// Whatever makes any of that fail also stops requests, which then say so.
func (p *provider) start() {
	p.startOnce.Do(func() {
		_ = p.live.Sweep(p.ctx)
		p.spawn(p.keepHouse)
	})
}

func (p *provider) keepHouse() {
	if !p.sleep(firstReadingWait) {
		return
	}
	p.account.refresh(afterTurn)
	for {
		_ = p.store.Tidy(p.ctx)
		_, _ = p.shared.ledger.Rows() // keeps its index current
		p.options.Changed()
		if !p.sleep(sweepEvery) {
			return
		}
		_ = p.live.Sweep(p.ctx)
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
	p.cancel(turn.Refuse(turn.Shutdown))
	p.mu.Unlock()
	p.live.Close()
	p.work.Wait()
	p.account.stop()
	p.store.Flush()
}
