package engine

import (
	"context"
	"time"

	"gateway/engine/control"
)

// lookWait is how long someone who is looking waits for a fresh figure.
const lookWait = 2 * time.Second

// Status reports the engine's part of the status.
func (e *Engine) Status() control.Status {
	status := control.Status{SettingsPath: e.options.SettingsPath, Notices: e.notices.List(), Paused: e.pause.IsPaused()}
	status.Installation = e.installer.Progress()
	e.mu.Lock()
	status.Problem = e.problem
	if e.config != nil {
		status.Savings, status.Limits = e.config.Savings, e.config.Limits
	}
	status.Endpoint = e.endpoint
	e.mu.Unlock()
	for _, p := range e.allProviders() {
		status.Providers = append(status.Providers, p.Status())
	}
	return status
}

// Look renews stale allowance figures, and waits a moment for them.
func (e *Engine) Look(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookWait)
	defer cancel()
	for _, p := range e.allProviders() {
		p.Look(ctx)
	}
}
