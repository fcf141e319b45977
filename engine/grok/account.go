package grok

import (
	"cmp"
	"context"
	"slices"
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

type modelState struct {
	Current   string       `json:"currentModelId"`
	Available []modelEntry `json:"availableModels"`
}

type modelEntry struct {
	ID   string `json:"modelId"`
	Name string `json:"name"`
	Meta struct {
		ContextWindow int    `json:"totalContextTokens"`
		AgentType     string `json:"agentType"`
		HasEffort     bool   `json:"supportsReasoningEffort"`
		Efforts       []struct {
			Value   string `json:"value"`
			Default bool   `json:"default"`
		} `json:"reasoningEfforts"`
	} `json:"_meta"`
}

var effortOrder = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

func (e modelEntry) model() turn.Model {
	m := turn.Model{ID: e.ID, DisplayName: cmp.Or(e.Name, e.ID), ContextWindow: e.Meta.ContextWindow}
	m.Effortless = e.Meta.AgentType != "" && !e.Meta.HasEffort && len(e.Meta.Efforts) == 0
	for _, effort := range e.Meta.Efforts {
		m.Efforts = append(m.Efforts, effort.Value)
		if effort.Default {
			m.DefaultEffort = effort.Value
		}
	}
	slices.SortStableFunc(m.Efforts, func(a, b string) int { return slices.Index(effortOrder, a) - slices.Index(effortOrder, b) })
	return m
}

func (s modelState) models() []turn.Model {
	var models []turn.Model
	for _, entry := range s.Available {
		at := len(models)
		if entry.ID == s.Current {
			at = 0
		}
		models = slices.Insert(models, at, entry.model())
	}
	return models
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
