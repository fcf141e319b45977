package engine

import (
	"context"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/live"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// lookWait is how long someone who is looking waits for a fresh figure.
const lookWait = 2 * time.Second

// Status reports the engine's part of the status.
func (e *Engine) Status() control.Status {
	status := control.Status{SettingsPath: e.options.SettingsPath, Notices: e.notices.list()}
	e.mu.Lock()
	status.Problem = e.problem
	if e.config != nil {
		status.Savings, status.Limits = e.config.Savings, e.config.Limits
	}
	status.Endpoint = e.endpoint
	e.mu.Unlock()
	for _, p := range e.allProviders() {
		status.Providers = append(status.Providers, p.status())
	}
	return status
}

// Look renews stale allowance figures, and waits a moment for them.
func (e *Engine) Look(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookWait)
	defer cancel()
	for _, p := range e.allProviders() {
		await(ctx, p.account.refresh(onLooking), lookWait)
	}
}

var states = map[live.Activity]control.State{
	live.Thinking: control.Thinking, live.WaitingForTool: control.WaitingForTool, live.Idle: control.Idle,
}

func (p *provider) status() control.Provider {
	settings, _ := p.settings()
	account, rejected := p.account.snapshot()
	status := control.Provider{
		ID: p.id, Label: settings.Label, Mode: settings.Sessions.Mode, Settings: settings.Sessions,
		SignedIn: p.home.SignedIn() && !rejected, Login: p.login.status(), CLI: control.CLI{Version: account.Version},
	}
	var err error
	if status.CLI.Path, err = p.cli().Find(); err != nil {
		status.CLI.Problem, status.CLI.Install = err.Error(), grok.InstallCommand
	}
	if status.SignedIn {
		allowance := p.account.allowance()
		status.Email, status.Plan = account.Email, account.Plan
		status.Allowance = control.Allowance{
			UsedPercent: allowance.UsedPercent, ResetsAt: known(allowance.ResetsAt), CheckedAt: known(account.MeteredAt),
			CreditUSD: float64(allowance.CreditCents) / 100,
			Old:       !account.MeteredAt.IsZero() && time.Since(account.MeteredAt.Round(0)) > control.OldAfter,
		}
	}
	for _, v := range p.live.Views() {
		status.Sessions = append(status.Sessions, control.Session{
			ID: v.ID, Project: v.Project, Model: v.Model, State: states[v.Activity], Resumable: v.Resumable,
			StartedAt: v.Started, ClosesAt: known(v.ClosesAt), ContextTokens: v.Context, Spent: spendOf(v.Spent),
		})
	}
	for _, parked := range p.live.Parked() {
		status.Parked = append(status.Parked, control.Parked(parked))
	}
	limit, running := settings.Sessions.Max, len(status.Sessions)
	status.Capacity = control.Capacity{Max: limit, Live: running, Remaining: max(limit-running, 0)}
	if count, err := p.store.Count(); err == nil {
		status.EndedRecords = &count
	}
	return status
}

func known(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func spendOf(s turn.Spend) control.Spend {
	spend := control.Spend{
		FreshInputTokens: s.FreshInput, CachedInputTokens: s.CachedInput, OutputTokens: s.Output,
		ModelCalls: s.Calls, Searches: s.Searches, UnpricedCalls: max(s.Calls-s.PricedCalls, 0),
	}
	if s.PricedCalls > 0 || s.Calls == 0 {
		spend.CostUSD = new(float64(s.CostTicks) / turn.TicksPerUSD)
	}
	return spend
}

// summarise totals the ledger's rows as of a moment.
func summarise(rows []ledger.Row, now time.Time) control.Usage {
	var (
		usage       control.Usage
		total, week turn.Spend
		byDay       = map[string]turn.Spend{}
	)
	for _, row := range rows {
		total, byDay[row.Day] = total.Plus(row.Spend), byDay[row.Day].Plus(row.Spend)
		usage.Rows = append(usage.Rows, control.DayUsage{Day: row.Day, Model: row.Model, Spend: spendOf(row.Spend)})
	}
	for ago := 29; ago >= 0; ago-- {
		day := time.Date(now.Year(), now.Month(), now.Day()-ago, 12, 0, 0, 0, now.Location()).Format(time.DateOnly)
		usage.Month = append(usage.Month, control.DayUsage{Day: day, Spend: spendOf(byDay[day])})
		if ago < 7 {
			week = week.Plus(byDay[day])
		}
	}
	usage.Total, usage.Week, usage.Today = spendOf(total), spendOf(week), usage.Month[len(usage.Month)-1].Spend
	return usage
}
