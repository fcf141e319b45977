package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/provider"
	"gateway/engine/usage"
)

type none = control.None

// Register makes a hub answer the operations that are the engine's.
func (e *Engine) Register(hub *control.Hub) {
	control.Reload.Handle(hub, func(context.Context, none) (none, error) {
		defer e.options.Offered() // also when the engine only works on the files
		return none{}, e.Reload()
	})
	control.SetSessions.Handle(hub, e.setSessions)
	control.SetWebSearch.Handle(hub, e.setWebSearch)
	control.SetSavings.Handle(hub, func(_ context.Context, savings control.Savings) (none, error) {
		return e.edit(func(path string) error { return config.SetSavings(path, savings) })
	})
	control.SetLimits.Handle(hub, func(_ context.Context, limits control.Limits) (none, error) {
		return e.edit(func(path string) error { return config.SetLimits(path, limits) })
	})
	control.SetPaused.Handle(hub, e.setPaused)
	control.GrantCarryOver.Handle(hub, e.carryOver)
	control.GrantHandOff.Handle(hub, func(_ context.Context, conversation string) (none, error) {
		for _, p := range e.allProviders() {
			p.Sessions.CarryOverFork(conversation)
		}
		return none{}, nil
	})
	control.TraceOrigin.Handle(hub, e.traceOrigin)
	control.FindChat.Handle(hub, e.findChat)
	control.EndSession.Handle(hub, e.endSession)
	control.EndIdle.Handle(hub, e.endIdle)
	control.Forget.Handle(hub, e.forget)
	control.ForgetSaved.Handle(hub, e.forgetSaved)
	control.ClearRecords.Handle(hub, e.clearRecords)
	control.AddAccount.Handle(hub, e.addAccount)
	control.RemoveAccount.Handle(hub, e.removeAccount)
	control.StartLogin.Handle(hub, e.onProvider(func(_ context.Context, p *provider.Provider) { p.Account.StartLogin() }))
	control.CancelLogin.Handle(hub, e.onProvider(func(_ context.Context, p *provider.Provider) { p.Account.CancelLogin() }))
	control.Refresh.Handle(hub, e.onProvider(func(ctx context.Context, p *provider.Provider) { p.Account.Renew(ctx) }))
	control.InstallCLI.Handle(hub, e.installCLI)
	control.TestCLI.Handle(hub, e.testCLI)
	control.GetUsage.Handle(hub, e.totalUsage)
}

// chosen returns the provider with an id, or all of them for "".
func (e *Engine) chosen(id string) ([]*provider.Provider, error) {
	all := e.allProviders()
	i := slices.IndexFunc(all, func(p *provider.Provider) bool { return p.ID == id })
	switch {
	case len(all) == 0:
		return nil, errors.New("the settings have not loaded; fix them first")
	case id == "":
		return all, nil
	case i < 0:
		return nil, fmt.Errorf("there is no provider %q in the settings", id)
	default:
		return all[i : i+1], nil
	}
}

func (e *Engine) onProvider(act func(context.Context, *provider.Provider)) func(context.Context, string) (none, error) {
	return func(ctx context.Context, id string) (none, error) {
		providers, err := e.chosen(id)
		if err == nil {
			act(ctx, providers[0])
		}
		return none{}, err
	}
}

func (e *Engine) setSessions(_ context.Context, in control.SessionSettings) (none, error) {
	providers, err := e.chosen(in.Provider)
	if err != nil {
		return none{}, err
	}
	return e.edit(func(path string) error { return config.SetSessions(path, providers[0].ID, in.Sessions) })
}

func (e *Engine) setWebSearch(_ context.Context, in control.WebSearch) (none, error) {
	providers, err := e.chosen(in.Provider)
	if err != nil {
		return none{}, err
	}
	return e.edit(func(path string) error { return config.SetWebSearch(path, providers[0].ID, in.On) })
}

// edit changes the settings file, and applies it. A change that is not valid is not written.
func (e *Engine) edit(change func(path string) error) (none, error) {
	e.reloading.Lock()
	err := change(e.options.SettingsPath)
	e.reloading.Unlock()
	if err == nil {
		_ = e.Reload() // the change is saved, and any trouble shows in the status
	}
	return none{}, err
}

func (e *Engine) setPaused(_ context.Context, paused bool) (none, error) {
	if _, err := e.chosen(""); err != nil {
		return none{}, err
	}
	defer e.options.Changed()
	if paused {
		return none{}, e.pause.Pause(e.Config().StateDirectory)
	}
	return none{}, e.pause.Unpause(e.Config().StateDirectory)
}

func (e *Engine) carryOver(_ context.Context, id string) (control.CarryOver, error) {
	for _, p := range e.allProviders() {
		if offer, ok := p.CarryOver(id); ok {
			return offer, nil
		}
	}
	return control.CarryOver{}, fmt.Errorf("no conversation %q is waiting to be carried over; `gateway status` lists those that are", id)
}

func (e *Engine) endSession(_ context.Context, id string) (none, error) {
	for _, p := range e.allProviders() {
		if ended, err := p.End(id); ended > 0 {
			return none{}, err
		}
	}
	return none{}, fmt.Errorf("there is no session %q; `gateway status` lists them", id)
}

func (e *Engine) endIdle(_ context.Context, id string) (int, error) {
	providers, err := e.chosen(id)
	count := 0
	for _, p := range providers {
		ended, failure := p.Sessions.EndIdle()
		count, err = count+ended, errors.Join(err, failure)
	}
	return count, err
}

func (e *Engine) forget(ctx context.Context, id string) (count int, err error) {
	for _, p := range e.allProviders() {
		forgotten, failure := p.Forget(ctx, id)
		count, err = count+forgotten, errors.Join(err, failure)
	}
	if id != "" && count == 0 && err == nil {
		err = fmt.Errorf("there is no resumable conversation %q; `gateway status` lists them", id)
	}
	return count, err
}

func (e *Engine) forgetSaved(ctx context.Context, id string) (int, error) {
	providers, err := e.chosen(id)
	if err != nil {
		return 0, err
	}
	return providers[0].Sessions.ForgetSaved(ctx)
}

func (e *Engine) clearRecords(ctx context.Context, id string) (control.Cleared, error) {
	defer e.options.Changed()
	var cleared control.Cleared
	providers, err := e.chosen(id)
	for _, p := range providers {
		count, aside, failure := p.ClearRecords(ctx)
		if failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		cleared.Records += count
		if aside != "" {
			cleared.MovedAside = append(cleared.MovedAside, aside)
		}
	}
	return cleared, err
}

func (e *Engine) installCLI(ctx context.Context, release control.Release) (string, error) {
	providers, err := e.chosen("")
	if err != nil {
		return "", err
	}
	return e.installer.Install(ctx, providers, release)
}

func (e *Engine) testCLI(ctx context.Context, again bool) (_ none, err error) {
	for _, p := range e.allProviders() {
		err = cmp.Or(err, p.TestCLI(ctx, again))
	}
	return none{}, err
}

func (e *Engine) totalUsage(_ context.Context, query control.UsageQuery) (control.Usage, error) {
	providers, err := e.chosen("")
	if err != nil {
		return control.Usage{}, err
	}
	totals, err := usage.Answer(providers[0].Ledger, query, time.Now())
	totals.Readings = providers[0].Account.Status().Readings
	return totals, err
}
