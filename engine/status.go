package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gateway/engine/account"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/resume"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// lookWait is how long someone who is looking waits for a fresh figure.
const lookWait = 2 * time.Second

// Status reports the engine's part of the status.
func (e *Engine) Status() control.Status {
	status := control.Status{SettingsPath: e.options.SettingsPath, Notices: e.notices.list(), Paused: e.brake.isPaused()}
	status.Installation = e.installation.Load()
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
		p.found.Store(nil)
		p.recallSelfTest()
		p.account.Look(ctx)
	}
}

var states = map[session.Activity]control.State{
	session.Queued: control.Queued, session.Thinking: control.Thinking, session.WaitingForTool: control.WaitingForTool, session.Idle: control.Idle,
}

func (p *provider) status() control.Provider {
	settings, _, _ := p.settings()
	known := p.account.Status()
	status := control.Provider{
		ID: p.id, Label: settings.Label, Mode: settings.Sessions.Mode, Settings: settings.Sessions,
		SignedIn: known.SignedIn, Login: known.Login, CLI: p.cliStatus(), Capacity: control.Capacity{Max: settings.Sessions.Max},
	}
	status.CLI.Version = cmp.Or(status.CLI.Version, known.Version)
	if status.SignedIn {
		status.Email, status.Plan, status.Allowance = known.Email, known.Plan, allowanceOf(known)
	}
	for _, v := range p.sessions.Views() {
		if v.HasSlot {
			status.Capacity.Live++
		} else if v.Passing && v.Activity == session.Idle {
			continue
		}
		status.Sessions = append(status.Sessions, control.Session{
			Name: nameOf(v.ID, v.About), Model: v.Model, State: states[v.Activity], Resumable: v.Resumable,
			StartedAt: v.Started, ClosesAt: orNil(v.ClosesAt), ContextTokens: v.Context, Spent: spendOf(v.Spent),
		})
	}
	status.Capacity.Remaining = max(status.Capacity.Max-status.Capacity.Live, 0)
	for _, e := range slices.DeleteFunc(p.sessions.Saved(), func(e resume.Entry) bool { return e.Passing }) {
		status.Saved = append(status.Saved, control.Saved{Name: nameOf(e.ID, e.About), Model: e.Model, LastUsed: e.LastUsed, Spent: spendOf(e.Spent)})
	}
	for _, offer := range p.sessions.Offers() {
		status.CarryOver = append(status.CarryOver, carryOverOf(offer))
	}
	if count, err := p.store.Count(p.sessions.SavedIDs()...); err == nil {
		status.EndedRecords = &count
	}
	return status
}

// foundCLI is where the CLI was last found. The search takes dozens of system
// calls, so it is made only when the settings load, when someone asks for the
// status, and while there is no CLI.
func (p *provider) foundCLI() control.CLI {
	if found := p.found.Load(); found != nil && found.Path != "" {
		return *found
	}
	path, err := p.cli().Find()
	found := control.CLI{Path: path}
	if err != nil {
		found.Trouble, found.Problem = new(noticeOf(turn.AsFailure(err, turn.ErrCLIMissing), p.id, "")), err.Error()
		found.NeedsNode = len(grok.ProgramsNamed("npm")) == 0
	}
	p.found.Store(&found)
	return found
}

func allowanceOf(known account.Status) control.Allowance {
	a := known.Allowance
	runsOut, lasts := known.Forecast()
	return control.Allowance{
		UsedPercent: a.UsedPercent, StartedAt: orNil(a.StartedAt), ResetsAt: orNil(a.ResetsAt), CheckedAt: orNil(known.MeteredAt),
		RunsOutAt: orNil(runsOut.UTC().Truncate(time.Second)), Lasts: lasts, CreditUSD: float64(a.CreditCents) / 100,
		Old: !known.MeteredAt.IsZero() && time.Since(known.MeteredAt.Round(0)) > control.OldAfter,
	}
}

func nameOf(id string, about resume.About) control.Name {
	return control.Name{ID: id, Client: about.Client, Project: about.Project, Title: about.Title, Kind: about.Role, Parent: about.Parent}
}

func carryOverOf(offer session.Offer) control.CarryOver {
	return control.CarryOver{ID: offer.ID, Project: offer.Project, Title: offer.Title, Tokens: int64(offer.Tokens)}
}

func orNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
