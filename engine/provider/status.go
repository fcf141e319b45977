package provider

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
	"gateway/engine/usage"
)

// Status is what people may see of the provider.
func (p *Provider) Status() control.Provider {
	settings, _, _ := p.Settings()
	known := p.Account.Status()
	status := control.Provider{
		ID: p.ID, Label: settings.Label, Mode: settings.Sessions.Mode, Settings: settings.Sessions, WebSearch: settings.WebSearch,
		SignedIn: known.SignedIn, Login: known.Login, CLI: p.cliStatus(), Capacity: control.Capacity{Max: settings.Sessions.Max},
	}
	status.CLI.Version = cmp.Or(status.CLI.Version, known.Version)
	if status.SignedIn {
		status.Email, status.Plan, status.Allowance = known.Email, known.Plan, allowanceOf(known)
	}
	for _, v := range p.Sessions.Views() {
		if v.HasSlot {
			status.Capacity.Live++
		} else if v.Passing && v.Activity == turn.Idle {
			continue
		}
		status.Sessions = append(status.Sessions, control.Session{
			Name: nameOf(v.ID, v.About), Model: v.Model, State: v.Activity, HasSlot: v.HasSlot, Resumable: v.Resumable,
			StartedAt: v.Started, ClosesAt: orNil(v.ClosesAt), ContextTokens: v.Context, Spent: usage.SpendOf(v.Spent),
		})
	}
	status.Capacity.Remaining = max(status.Capacity.Max-status.Capacity.Live, 0)
	for _, e := range slices.DeleteFunc(p.Sessions.Saved(), func(e resume.Entry) bool { return e.Passing }) {
		status.Saved = append(status.Saved, control.Saved{Name: nameOf(e.ID, e.About), Model: e.Model, LastUsed: e.LastUsed, Spent: usage.SpendOf(e.Spent)})
	}
	for _, offer := range p.Sessions.Offers() {
		status.CarryOver = append(status.CarryOver, carryOverOf(offer))
	}
	if count, err := p.store.Count(p.Sessions.SavedIDs()...); err == nil {
		status.EndedRecords = &count
	}
	return status
}

// foundCLI is where the CLI was last found. The search takes dozens of system
// calls, so it is made only when the settings load, when someone asks for the
// status, and while there is no CLI.
func (p *Provider) foundCLI() control.CLI {
	if found := p.found.Load(); found != nil && found.Path != "" {
		return *found
	}
	path, err := p.CLI().Find()
	found := control.CLI{Path: path}
	if err != nil {
		found.Trouble, found.Problem = new(noticeOf(turn.AsFailure(err, turn.ErrCLIMissing), p.ID, "")), err.Error()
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

// Look finds the CLI again, and renews a stale reading of the allowance.
func (p *Provider) Look(ctx context.Context) {
	p.found.Store(nil)
	p.recallSelfTest()
	p.Account.Look(ctx)
}
