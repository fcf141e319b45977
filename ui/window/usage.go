package window

import (
	"fmt"

	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/words"
)

func (w *Window) usageScreen() *screen {
	today, week, month := spendView("Today"), spendView("Last 7 days"), newChart()
	problem := paragraph(body, "")
	figures := column(12, even(12, today.object, week.object), card(month.object))
	showIf(false, problem, figures)
	var (
		fetching bool
		fetched  string // the sign of activity as of the last fetch
	)
	update := func() {
		if sign := activity(w.status); !fetching && sign != fetched {
			fetching, fetched = true, sign
			request(w, func() (control.Usage, error) { return control.GetUsage.Call(w.ctx, w.Gateway, control.None{}) }, func(usage control.Usage, err error) {
				fetching = false
				showIf(err == nil, figures)
				showIf(err != nil, problem)
				if err != nil {
					problem.set(words.Sentence(err.Error()))
					return
				}
				today.show(usage.Today)
				week.show(usage.Week)
				month.show(usage.Month)
			})
		}
	}
	return &screen{
		name: "Usage", icon: theme.HistoryIcon(), update: update, enter: func() { fetched = "" },
		object: column(16, pageHeading("Usage", "What went through the gateway, in Grok's own figures."), problem, figures),
	}
}

// activity changes when the ledger may have, which is far less often than the status.
func activity(status control.Status) string {
	sign := fmt.Append(nil, len(status.Providers))
	for _, p := range status.Providers {
		sign = fmt.Append(sign, " ", p.Allowance.CheckedAt)
		for _, s := range p.Sessions {
			sign = fmt.Append(sign, " ", s.Spent.ModelCalls, " ", s.Spent.UnpricedCalls)
		}
	}
	return string(sign)
}

func spendView(period string) view[control.Spend] {
	total, facts := line(title, ""), column(3)
	fact := func(name string) *text {
		value := label(body, "")
		facts.Add(row(0, line(caption, name), value))
		return value
	}
	fresh, cached, output, share, calls, cost := fact("Fresh input"), fact("Cached input"), fact("Output"), fact("Cache share"), fact("Model calls"), fact("Cost")
	return view[control.Spend]{card(column(8, column(0, line(strong, period), total), facts)), func(s control.Spend) {
		total.set(control.Abbreviate(s.Tokens()) + " tokens")
		fresh.set(control.Abbreviate(s.FreshInputTokens))
		cached.set(control.Abbreviate(s.CachedInputTokens))
		output.set(control.Abbreviate(s.OutputTokens))
		share.set(s.CacheShare())
		calls.set(control.Abbreviate(s.ModelCalls))
		cost.set(s.Cost())
	}}
}
