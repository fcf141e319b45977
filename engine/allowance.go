package engine

import (
	"fmt"
	"time"

	"gateway/engine/account"
	"gateway/engine/control"
	"gateway/engine/turn"
)

// allowanceRead warns of a threshold that was just passed, and takes back the
// warnings that the new figure has outdated.
func (p *provider) allowanceRead(crossed float64) {
	defer p.options.Offered()
	p.meetCLI()
	allowance := p.account.Allowance()
	if used := allowance.UsedPercent; used != nil {
		p.notices.resolve(p.id, func(n control.Notice) bool {
			gone := n.Code == allowanceGone && n.Cause == "" || n.Cause == turn.ErrPaidCredit.Cause
			return n.Code == allowanceLow && *used < account.NearlySpent || gone && *used < account.Spent
		})
	}
	if crossed == 0 {
		return
	}
	n := control.Notice{
		Provider: p.id, Severity: control.Warning, Notify: true, Code: allowanceLow,
		Title: fmt.Sprintf("Over %.0f%% of the Grok allowance is used", crossed), Detail: "Grok did not say when it resets.",
	}
	if crossed == account.Spent {
		n.Code, n.Title = allowanceGone, "The Grok allowance is spent"
	}
	if !allowance.ResetsAt.IsZero() {
		n.Detail = "It resets " + control.Moment(allowance.ResetsAt, time.Now()) + "."
	}
	p.notices.post(n)
}
