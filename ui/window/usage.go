package window

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/words"
)

func (w *Window) usageScreen() *screen {
	today, week, month := spendView("Today"), spendView("Last 7 days"), newChart()
	problem := paragraph(body, "")
	pace, projects := newPaceChart(), newRuledList(func(p control.ProjectUsage) string { return p.Project }, projectView)
	byProject := section(line(strong, "By project, last 7 days"), projects.box)
	figures := column(12, pace.object, even(today.object, week.object), byProject, card(month.object))
	showIf(false, problem, figures)
	var (
		fetching bool
		fetched  string // the sign of activity as of the last fetch
	)
	update := func() {
		if sign := activity(w.status); !fetching && sign != fetched {
			fetching, fetched = true, sign
			query := control.UsageQuery{Since: time.Now().AddDate(0, 0, -6).Format(time.DateOnly)}
			w.call(control.GetUsage, query, func(usage control.Usage, err error) {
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
				slices.SortStableFunc(usage.Projects, func(a, b control.ProjectUsage) int { return cmp.Compare(dollars(b.Spend), dollars(a.Spend)) })
				projects.show(usage.Projects[:min(len(usage.Projects), maxProjects)])
				showIf(len(usage.Projects) > 0, byProject)
				if len(w.status.Providers) > 0 {
					pace.show(w.status.Providers[0].Allowance, usage.Readings)
				}
			})
		}
	}
	return &screen{
		name: "Usage", icon: theme.HistoryIcon(), update: update, enter: func() { fetched = "" },
		object: column(16, pageHeading("Usage", "How much of the allowance is gone, and what the gateway's work would cost at xAI's prices."), problem, figures),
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

// maxProjects leaves the long tail to `gateway usage --by project`.
const maxProjects = 12

func projectView() view[control.ProjectUsage] {
	name, cost, calls := line(body, ""), line(body, "").aligned(fyne.TextAlignTrailing), line(caption, "").aligned(fyne.TextAlignTrailing)
	return view[control.ProjectUsage]{row(0, name, fixedWidth(160, calls), fixedWidth(120, cost)), func(p control.ProjectUsage) {
		name.set(words.Project(p.Project))
		calls.set(words.Count(int(p.ModelCalls), "model call"))
		cost.set(headline(p.Spend))
	}}
}

func spendView(period string) view[control.Spend] {
	total, facts := line(title, ""), column(3)
	fact := func(name string) *text {
		value := label(body, "")
		facts.Add(row(0, line(caption, name), value))
		return value
	}
	calls, fresh, cached, output, share := fact("Model calls"), fact("Fresh input"), fact("Cached input"), fact("Output"), fact("Cache share")
	return view[control.Spend]{card(column(8, column(0, line(strong, period), total), facts)), func(s control.Spend) {
		total.set(headline(s))
		fresh.set(control.Abbreviate(s.FreshInputTokens))
		cached.set(control.Abbreviate(s.CachedInputTokens))
		output.set(control.Abbreviate(s.OutputTokens))
		share.set(s.CacheShare())
		calls.set(control.Abbreviate(s.ModelCalls))
	}}
}

// headline is a cost that stands by itself.
func headline(s control.Spend) string {
	switch {
	case s.CostUSD != nil:
		return s.Cost()
	case s.ModelCalls == 0:
		return "Nothing"
	default:
		return "Not priced"
	}
}
