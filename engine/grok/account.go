package grok

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gateway/engine/turn"
)

// An Account is what the CLI knows of a subscription. An empty field is unknown.
type Account struct {
	Build     `json:",embed"` // of the CLI
	Email     string          `json:"email"`
	Plan      string          `json:"plan"`
	Models    []turn.Model    `json:"models"` // the default first, and without Name
	Allowance turn.Allowance  `json:"allowance"`
	// MeteredAt is when Allowance was read.
	MeteredAt time.Time `json:"meteredAt,omitzero"`
}

// Account asks a short-lived CLI.
func (c CLI) Account(ctx context.Context) (account Account, err error) {
	err = c.ask(ctx, func(ctx context.Context, a *Agent) {
		account = Account{Build: a.build(), Models: a.hello.Meta.Models.models()}
		var info struct {
			Email string `json:"email"`
		}
		if a.call(ctx, "_x.ai/auth/info", struct{}{}, &info) == nil {
			account.Email = info.Email
		}
		var bill billing
		if a.call(ctx, "_x.ai/billing", struct{}{}, &bill) == nil {
			account.Plan, account.Allowance, account.MeteredAt = bill.Plan, bill.allowance(), time.Now()
		}
	})
	return account, err
}

// billing is the CLI's report on a subscription. Weekly and monthly plans fill
// in different fields.
type billing struct {
	Plan   string `json:"subscription_tier"`
	Config struct {
		UsedPercent *float64 `json:"creditUsagePercent"`
		Period      struct {
			Type  string `json:"type"`
			Start string `json:"start"`
			End   string `json:"end"`
		} `json:"currentPeriod"`

		Used       cents  `json:"used"`
		Limit      cents  `json:"monthlyLimit"`
		MonthStart string `json:"billingPeriodStart"`
		MonthEnd   string `json:"billingPeriodEnd"`

		Prepaid      cents `json:"prepaidBalance"`
		OnDemandCap  cents `json:"onDemandCap"`
		OnDemandUsed cents `json:"onDemandUsed"`
	} `json:"config"`
}

type cents struct {
	Value int64 `json:"val"`
}

// amount drops the sign, since xAI's books may give credit as a negative sum.
func (c cents) amount() int64 { return max(c.Value, -c.Value) }

func (b billing) allowance() turn.Allowance {
	c := b.Config
	a := turn.Allowance{
		UsedPercent: c.UsedPercent,
		CreditCents: c.Prepaid.amount() + max(c.OnDemandCap.amount()-c.OnDemandUsed.amount(), 0),
	}
	a.StartedAt, _ = time.Parse(time.RFC3339, cmp.Or(c.Period.Start, c.MonthStart))
	a.ResetsAt, _ = time.Parse(time.RFC3339, cmp.Or(c.Period.End, c.MonthEnd))
	// The monthly pair says nothing of a period that is not the month.
	kind := strings.ToUpper(c.Period.Type)
	monthly := strings.Contains(kind, "MONTH") || c.Period.End == "" && !strings.Contains(kind, "WEEK") ||
		c.Period.Start != "" && a.ResetsAt.Sub(a.StartedAt) >= shortestMonth
	if a.UsedPercent == nil && monthly && c.Limit.amount() > 0 {
		a.UsedPercent = new(min(100*float64(c.Used.amount())/float64(c.Limit.amount()), 100))
	}
	return a
}

// shortestMonth leaves room for a change of the clocks in February.
const shortestMonth = 27 * 24 * time.Hour
