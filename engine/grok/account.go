package grok

import (
	"context"
	"time"

	"gateway/engine/turn"
)

// An Account is what the CLI knows of a subscription. An empty field is unknown.
type Account struct {
	Version   string         `json:"version"` // of the CLI
	Email     string         `json:"email"`
	Plan      string         `json:"plan"`
	Models    []turn.Model   `json:"models"` // the default first, and without Name
	Allowance turn.Allowance `json:"allowance"`
	// MeteredAt is when Allowance was read.
	MeteredAt time.Time `json:"meteredAt,omitzero"`
}

// Account asks a short-lived CLI, which opens no session and calls no model.
func (c CLI) Account(ctx context.Context) (Account, error) {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	w, err := c.Scratch(ctx)
	if err != nil {
		return Account{}, err
	}
	defer w.Discard()
	a, err := w.startAgent(ctx, "")
	if err != nil {
		return Account{}, turn.AsFailure(err, turn.CLIFailed)
	}
	defer a.Close()

	account := Account{Version: a.hello.Meta.Version, Models: a.hello.Meta.Models.models()}
	var info struct {
		Email string `json:"email"`
	}
	if a.call(ctx, "_x.ai/auth/info", struct{}{}, &info) == nil {
		account.Email = info.Email
	}
	var billing struct {
		Plan   string `json:"subscription_tier"`
		Config struct {
			UsedPercent *float64 `json:"creditUsagePercent"`
			Period      struct {
				Start string `json:"start"`
				End   string `json:"end"`
			} `json:"currentPeriod"`
		} `json:"config"`
	}
	if a.call(ctx, "_x.ai/billing", struct{}{}, &billing) == nil {
		account.Plan, account.MeteredAt = billing.Plan, time.Now()
		account.Allowance.UsedPercent = billing.Config.UsedPercent
		account.Allowance.StartedAt, _ = time.Parse(time.RFC3339, billing.Config.Period.Start)
		account.Allowance.ResetsAt, _ = time.Parse(time.RFC3339, billing.Config.Period.End)
	}
	return account, ctx.Err()
}
