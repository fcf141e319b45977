package account

import (
	"context"
	"time"

	"gateway/engine/config"
	"gateway/engine/turn"
)

// How old a reading may be before a request waits for a new one, where a limit
// depends on it.
const (
	whileAmple = 2 * time.Minute
	nearTheEnd = 5 * time.Second
	// nearMargin is the percentage points before a limit at which it counts as near.
	nearMargin = 10
)

// Check refuses work that would take paid credit without leave, or take from the
// reserve. With no credit and no reserve there is nothing to lose, and xAI decides.
func (a *Account) Check(ctx context.Context, limits config.Limits) error {
	if limits.PaidCredit && limits.ReservePercent == 0 {
		return nil
	}
	a.freshen(ctx, limits.ReservePercent)
	switch now := a.Allowance(); {
	case now.Spent() && now.CreditCents > 0 && !limits.PaidCredit:
		return turn.ErrPaidCredit
	case limits.ReservePercent > 0 && now.UsedPercent != nil && *now.UsedPercent >= float64(100-limits.ReservePercent):
		return turn.ErrReserve.Saying("The Grok allowance is down to the %d%% that you keep in reserve, so wait for the reset, "+
			"or lower the reserve in the gateway's settings and send a message.", limits.ReservePercent)
	default:
		return nil
	}
}

// freshen reads the allowance again, the sooner the nearer it is to a line that matters.
func (a *Account) freshen(ctx context.Context, reserve int) {
	a.mu.Lock()
	was, readOnce := a.known.Allowance, a.readOnce
	a.mu.Unlock()
	line := float64(100 - reserve)
	guarded := was.CreditCents > 0 || reserve > 0
	switch {
	case was.Spent() || guarded && was.UsedPercent != nil && *was.UsedPercent >= line-nearMargin:
		await(ctx, a.refresh(nearTheEnd))
	case guarded:
		await(ctx, a.refresh(whileAmple))
	case !readOnce:
		await(ctx, a.refresh(afterTurn))
	}
}
