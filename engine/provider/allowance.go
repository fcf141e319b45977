package provider

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gateway/engine/account"
	"gateway/engine/control"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// allowanceRead takes back the notices that a new figure has outdated, and announces it.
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
		case n.Code == allowanceBack:
			return allowance.Spent()
		case n.Code == allowanceLow:
			return news.Reset || under(account.NearlySpent)
		case n.Code == allowanceGone && n.Cause == "", n.Cause == turn.ErrPaidCredit.Cause:
			return news.Reset || under(account.Spent)
		default: // xAI may refuse whatever the figure is, and the reserve has a line of its own
			return (news.Reset || news.Back) && (n.Code == allowanceGone || n.Cause == turn.ErrReserve.Cause)
		}
	})
	p.announce(news, allowance.ResetsAt)
}

// announce tells of an allowance that is back, and of a threshold that was just passed.
func (p *Provider) announce(news account.News, resets time.Time) {
	detour := cmp.Or(p.detour.Load(), new(turn.Detour))
	if news.Back {
		p.Notices.Post(control.Notice{
			Provider: p.ID, Severity: turn.Info, Notify: true, Code: allowanceBack,
			Title: "The Grok allowance is back", Detail: sentences("Send a message to go on.", detour.Return),
		})
	}
	if news.Crossed == 0 {
		return
	}
	n := control.Notice{
		Provider: p.ID, Severity: turn.Warning, Notify: true, Code: allowanceLow,
		Title: fmt.Sprintf("Over %.0f%% of the Grok allowance is used", news.Crossed), Detail: "Grok did not say when it resets.",
	}
	if !resets.IsZero() {
		n.Detail = "It resets " + control.Moment(resets, time.Now()) + "."
	}
	if news.Crossed == account.Spent {
		n.Code, n.Title, n.Detail = allowanceGone, account.SpentTitle, sentences(n.Detail, detour.Leave)
	}
	p.Notices.Post(n)
}

// sentences joins two, of which the second may be empty.
func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// book counts some work in the ledger, and towards its message's budget.
func (p *Provider) book(entry ledger.Entry) {
	entry.Provider = p.ID
	p.Ledger.Add(time.Now(), entry)
	p.budget.Add(entry.Session, entry.ListPrice())
}
