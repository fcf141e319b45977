package provider

import (
	"fmt"
	"time"

	"gateway/engine/account"
	"gateway/engine/control"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// allowanceRead warns of a threshold that was just passed, and takes back the
// warnings that the new figure has outdated.
func (p *Provider) allowanceRead(news account.News) {
	defer p.Offered()
	p.meetCLI(news.Build)
	if news.Used != nil {
		p.budget.Read(*news.Used, news.Began)
	}
	allowance := p.Account.Allowance()
	under := func(percent float64) bool { return allowance.UsedPercent != nil && *allowance.UsedPercent < percent }
	p.Notices.Resolve(p.ID, func(n control.Notice) bool {
		switch {
		case n.Code == allowanceLow:
			return news.Reset || under(account.NearlySpent)
		case n.Code == allowanceGone && n.Cause == "", n.Cause == turn.ErrPaidCredit.Cause:
			return news.Reset || under(account.Spent)
		default: // xAI may refuse whatever the figure is, and the reserve has a line of its own
			return news.Reset && (n.Code == allowanceGone || n.Cause == turn.ErrReserve.Cause)
		}
	})
	if news.Crossed == 0 {
		return
	}
	n := control.Notice{
		Provider: p.ID, Severity: turn.Warning, Notify: true, Code: allowanceLow,
		Title: fmt.Sprintf("Over %.0f%% of the Grok allowance is used", news.Crossed), Detail: "Grok did not say when it resets.",
	}
	if news.Crossed == account.Spent {
		n.Code, n.Title = allowanceGone, "The Grok allowance is spent"
	}
	if !allowance.ResetsAt.IsZero() {
		n.Detail = "It resets " + control.Moment(allowance.ResetsAt, time.Now()) + "."
	}
	p.Notices.Post(n)
}

// book counts some work in the ledger, and towards its message's budget.
func (p *Provider) book(entry ledger.Entry) {
	entry.Provider = p.ID
	p.Ledger.Add(time.Now(), entry)
	p.budget.Add(entry.Session, entry.ListPrice())
}
