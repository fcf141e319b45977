package engine

import (
	"context"
	"time"

	"gateway/engine/turn"
)

// How old a reading may be before a request waits for a new one, where paid
// credit is at stake.
const (
	whileAmple = 2 * time.Minute
	nearTheEnd = 5 * time.Second
)

// checkCredit refuses a request that xAI would charge to paid credit, unless the
// user allows that. With no credit there is nothing to lose, and xAI decides.
func (p *provider) checkCredit(ctx context.Context) error {
	p.mu.Lock()
	allowed := p.limits.PaidCredit
	p.mu.Unlock()
	if allowed {
		return nil
	}
	cached, _ := p.account.snapshot()
	switch was := cached.Allowance; {
	case was.Spent() || was.CreditCents > 0 && was.UsedPercent != nil && *was.UsedPercent >= nearlySpent:
		await(ctx, p.account.refresh(nearTheEnd), readingWait)
	case was.CreditCents > 0:
		await(ctx, p.account.refresh(whileAmple), readingWait)
	default:
		await(ctx, p.account.firstReading(), readingWait)
	}
	if now := p.account.allowance(); now.Spent() && now.CreditCents > 0 {
		return turn.Fail(turn.PaidCredit)
	}
	return nil
}

// firstReading is refresh for an account that this process has not read yet.
func (a *account) firstReading() <-chan struct{} {
	a.mu.Lock()
	done := a.readOnce
	a.mu.Unlock()
	if done {
		return nil
	}
	return a.refresh(afterTurn)
}
