package session

import (
	"cmp"
	"context"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// book adds to what the conversation has spent.
func (s *session) book(spend turn.Spend) { s.bookCall(spend, "") }

func (s *session) bookCall(spend turn.Spend, miss turn.Miss) {
	s.tally.spent, s.saved.About.Spent = s.tally.spent.Plus(spend), s.saved.About.Spent.Plus(spend)
	s.show(func(v *View) { v.Spent = s.saved.About.Spent })
	s.registry.Book(ledger.Entry{
		Session: s.view.ID, Model: s.view.Model, Project: s.view.Project, Client: s.view.Client,
		Message: s.saved.MessageAt, Miss: miss, Spend: spend,
	})
}

// noteMessage comes before a plan is carried out. If that brings a message, what is spent
// from now on is that message's.
func (s *session) noteMessage(plan *continuity.Plan) {
	if s.job.counted {
		return
	}
	s.job.counted = true
	if plan.Spoke || plan.Next.Message != s.saved.State.Message {
		s.settleCost()
		s.saved.MessageAt = max(time.Now().UnixMilli(), s.saved.MessageAt+1)
	}
	_, settings := s.registry.configuration()
	budget := s.registry.Budget
	if settings.PercentLimit == 0 || !s.resumable() {
		return
	}
	joined := budget.Join(s.view.ID, s.view.Parent)
	_, followed := budget.Used(s.view.ID)
	anew := plan.Spoke || !followed || s.rested()
	if anew && !joined {
		budget.Begin(s.view.ID, time.Now())
	}
	if anew && len(plan.Next.Tools) > 0 { // with none, a message takes one model call
		s.registry.ReadAllowance()
	}
}

// rested reports whether the last turn ended longer ago than an agent would wait to repeat
// itself. What has been used since was not used here.
func (c *conversation) rested() bool {
	return c.saved.State.Phase == continuity.Idle && c.sinceLastCall() > 30*time.Second
}

// settleCost books the cost of the open prompt so far, which the CLI reports only if asked.
func (s *session) settleCost() {
	if p := s.process; p != nil && p.meter.unpriced() {
		ctx, cancel := context.WithTimeout(context.Background(), partingWait)
		defer cancel()
		total, _ := p.Spent(ctx) // or else it comes with the end of the prompt, or stays unknown
		s.book(p.meter.settle(total))
	}
}

// checkBudget puts the brake on a message that has used its share of the allowance.
func (s *session) checkBudget(limit int) {
	if used, _ := s.registry.Budget.Used(s.view.ID); limit > 0 && used >= float64(limit) && !s.job.counted && !s.rested() &&
		s.saved.State.Started() && !s.saved.State.OverBudget {
		s.saved.State.OverBudget = true
		if s.workspace != nil {
			_ = s.save() // the brake holds until a restart all the same
		}
	}
}

// cacheLife is how long xAI's cache is taken to last.
const cacheLife = 10 * time.Minute

func (c *conversation) sinceLastCall() time.Duration {
	if c.saved.Context.At == 0 {
		return 0
	}
	return time.Since(time.UnixMilli(c.saved.Context.At))
}

// likelyMiss is what in a plan would explain a cache miss.
func (c *conversation) likelyMiss(plan *continuity.Plan, purpose turn.Purpose) turn.Miss {
	was := c.saved.State
	if plan.Fork {
		was = c.parent.State
	}
	switch {
	case plan.Carry != nil:
		return turn.AfterCarryOver
	case plan.Move == continuity.Seed, plan.Cut != nil && purpose == turn.Compaction:
		return turn.AfterCompaction
	case plan.Next.Setup.Model != was.Setup.Model:
		return turn.AfterModelChange
	case plan.Reinstruct:
		return turn.AfterInstructions
	case plan.Rewind || plan.Cut != nil:
		return turn.AfterEdit
	default:
		return ""
	}
}

// missed says why a model call read much afresh that the one before it had read, or is
// empty if it did not. xAI caches in blocks, so a little is always read again.
func (s *session) missed(usage turn.Usage) (miss turn.Miss) {
	if s.job != nil {
		miss, s.job.miss = s.job.miss, ""
	}
	expected := min(int64(s.saved.Context.Input), usage.Input())
	switch {
	case miss == turn.AfterCarryOver:
		return miss
	case expected-usage.CachedInput <= max(2000, expected/20):
		return ""
	case s.sinceLastCall() > cacheLife/2 && (miss == "" || miss == turn.AfterEdit || s.sinceLastCall() > cacheLife):
		return turn.AfterPause
	default:
		return cmp.Or(miss, turn.Unexplained)
	}
}
