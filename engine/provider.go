package engine

import (
	"context"
	"sync"
	"time"

	"gateway/engine/config"
	"gateway/engine/continuity"
	"gateway/engine/control"
	"gateway/engine/ended"
	"gateway/engine/grok"
	"gateway/engine/live"
	"gateway/engine/loopguard"
	"gateway/engine/oneshot"
	"gateway/engine/private"
	"gateway/engine/skills"
	"gateway/engine/turn"
)

const (
	// settleWait keeps the first reading of the account, which starts a CLI,
	// from competing with the gateway's own start.
	settleWait = 50 * time.Millisecond
	// silenceLimit is well past the wait after which the CLI itself gives up on
	// a silent model, so it is reached only when the CLI has frozen.
	silenceLimit = 20 * time.Minute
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
	records records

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
}

func newProvider(e *Engine, settings config.Provider) *provider {
	p := &provider{id: settings.ID, home: homeOf(settings), options: e.options, notices: &e.notices, records: e.records}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.store = ended.Open(p.id, string(p.home))
	p.oneShot = oneshot.New(p.id, p.records.telemetry, p.records.ledger)
	p.live = live.NewRegistry(live.Options{
		Provider: p.id, Home: p.home, Store: p.store, Telemetry: p.records.telemetry, Ledger: p.records.ledger,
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

func (p *provider) configure(settings config.Provider, savings config.Savings) {
	p.mu.Lock()
	p.config, p.savings = settings, savings
	p.mu.Unlock()
	sessions, rules := settings.Sessions, continuity.Strict
	if sessions.Mode == config.Resumable {
		rules = continuity.Resumable
	}
	p.live.Configure(p.cli(), live.Settings{
		Rules: rules, Max: sessions.Max, Park: sessions.Park(), ToolWait: sessions.ToolWait(),
		Silence: silenceLimit, Abandoned: abandonedAfter,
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
	if !p.sleep(settleWait) {
		return
	}
	p.account.refresh(afterTurn)
	for {
		_ = p.store.Tidy(p.ctx)
		_, _ = p.records.ledger.Rows() // keeps its index current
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

func (p *provider) respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	err := p.dispatch(ctx, req, reply)
	switch {
	case ctx.Err() != nil && err != nil: // the caller left
	case err == nil:
		p.account.worked()
		p.notices.resolve(p.id)
	default:
		f := turn.AsFailure(err, turn.Temporary)
		f = p.account.failed(f)
		if req.Purpose == turn.Ordinary || req.Purpose == turn.Compaction {
			p.notices.post(failureNotice(p.id, live.Project(req), f))
		}
		return f
	}
	return err
}

// route says whether a request belongs in a session, and whether there is one
// already. A conversation that has a session keeps it, whatever the mode is now.
func (p *provider) route(req *turn.Request, mode config.Mode) (inSession, continuing bool) {
	running, resumable := p.live.Holds(req.Conversation)
	switch {
	case req.Conversation == "":
		return false, false
	case req.Purpose == turn.Ordinary:
		return running || resumable || mode != config.OneShot, running || resumable
	case req.Purpose == turn.Compaction: // which can be the first request of a fork
		return resumable || !running && mode == config.Resumable, resumable
	default:
		return false, false
	}
}

func (p *provider) dispatch(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if !p.home.SignedIn() {
		return p.home.SignedOut()
	}
	settings, savings := p.settings()
	inSession, continuing := p.route(req, settings.Sessions.Mode)
	model, err := p.resolve(ctx, req, continuing)
	switch {
	case err != nil:
		return err
	case !inSession:
		return p.respondOnce(ctx, req, model, reply)
	case !continuing && p.oneShot.Answered(req.Conversation):
		return oneshot.ErrRepeat
	}
	if savings.LoopGuard {
		p.guard(req)
	}
	if savings.MicroSkills {
		p.study(ctx, req, !continuing)
	}
	return p.live.Respond(ctx, req, model, reply)
}

func (p *provider) respondOnce(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	// Without this, a change of mode would seed an ended conversation again.
	if req.Conversation != "" && req.Purpose == turn.Ordinary {
		if reason, err := p.store.Lookup(ctx, p.store.Key(req.Conversation)); reason != "" || err != nil {
			return ended.Refusal(reason, err)
		}
	}
	if !p.enter() {
		return turn.Refuse(turn.Shutdown)
	}
	defer p.work.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.ctx, func() { cancel(context.Cause(p.ctx)) })()
	return p.oneShot.Respond(ctx, p.cli(), req, model, reply)
}

func (p *provider) guard(req *turn.Request) {
	switch loopguard.Inspect(req.History) {
	case loopguard.Looping:
		req.Advice = loopguard.Note
	case loopguard.Stuck:
		p.notices.post(control.Notice{
			Provider: p.id, Project: live.Project(req), Severity: control.Warning, Code: stuckCode, Notify: true,
			Title:  "Grok seems to be stuck",
			Detail: "It keeps running a step that fails in the same way, and each try spends allowance. Look at the conversation in Codex.",
		})
	case loopguard.Fine:
	}
}

func (p *provider) study(ctx context.Context, req *turn.Request, starting bool) {
	project := req.History.Folder()
	switch {
	case project == "":
	case starting:
		req.Lessons = p.records.skills.Lessons(project)
	default: // a fact that cannot be stored is no reason to fail a turn
		_ = p.records.skills.Learn(ctx, project, req.Conversation, skills.Observe(req.History))
	}
}
