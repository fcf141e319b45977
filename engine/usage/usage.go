// Package usage totals the ledger for people to read.
package usage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"gateway/engine/control"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// Answer reads the ledger for a query, as of a moment.
func Answer(book *ledger.Ledger, query control.UsageQuery, now time.Time) (control.Usage, error) {
	rows, err := book.Rows()
	usage := Summarise(rows, query.Since, now)
	if err != nil || !query.ByConversation && query.Conversation == "" {
		return usage, err
	}
	rows, err = book.SessionRows()
	usage.Conversations = ByConversation(rows, query.Since)
	if err != nil || query.Conversation == "" {
		return usage, err
	}
	usage.Conversations = slices.DeleteFunc(usage.Conversations, func(c control.ConversationUsage) bool { return c.ID != query.Conversation })
	if len(usage.Conversations) == 0 {
		return usage, fmt.Errorf("the ledger has nothing for a conversation %q; `gateway usage --by conversation` lists them", query.Conversation)
	}
	entries, err := book.Entries(query.Conversation, query.Since)
	usage.Total, usage.Messages = usage.Conversations[0].Spend, ByMessage(entries)
	usage.Rows, usage.Projects, usage.Models = nil, nil, nil
	return usage, err
}

// Summarise totals the ledger's rows as of a moment.
func Summarise(rows []ledger.Row, since string, now time.Time) control.Usage {
	var (
		usage                     control.Usage
		total, week, run          turn.Spend
		byDay, byProject, byModel = map[string]turn.Spend{}, map[string]turn.Spend{}, map[string]turn.Spend{}
	)
	for i, row := range rows {
		if byDay[row.Day] = byDay[row.Day].Plus(row.Spend); row.Day < since {
			continue
		}
		total, run, byProject[row.Project] = total.Plus(row.Spend), run.Plus(row.Spend), byProject[row.Project].Plus(row.Spend)
		byModel[row.Model] = byModel[row.Model].Plus(row.Spend)
		if i+1 == len(rows) || rows[i+1].Day != row.Day || rows[i+1].Model != row.Model {
			usage.Rows, run = append(usage.Rows, control.DayUsage{Day: row.Day, Model: row.Model, Spend: SpendOf(run)}), turn.Spend{}
		}
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		usage.Models = append(usage.Models, control.ModelUsage{Model: model, Spend: SpendOf(byModel[model])})
	}
	for project, spend := range byProject {
		usage.Projects = append(usage.Projects, control.ProjectUsage{Project: project, Spend: SpendOf(spend)})
	}
	slices.SortFunc(usage.Projects, func(a, b control.ProjectUsage) int {
		return cmp.Or(cmp.Compare(b.Tokens(), a.Tokens()), cmp.Compare(a.Project, b.Project))
	})
	for ago := 29; ago >= 0; ago-- {
		day := time.Date(now.Year(), now.Month(), now.Day()-ago, 12, 0, 0, 0, now.Location()).Format(time.DateOnly)
		usage.Month = append(usage.Month, control.DayUsage{Day: day, Spend: SpendOf(byDay[day])})
		if ago < 7 {
			week = week.Plus(byDay[day])
		}
	}
	usage.Total, usage.Week, usage.Today = SpendOf(total), SpendOf(week), usage.Month[len(usage.Month)-1].Spend
	return usage
}

// SpendOf words an amount for the status.
func SpendOf(s turn.Spend) control.Spend {
	spend := control.Spend{
		FreshInputTokens: s.FreshInput, CachedInputTokens: s.CachedInput, OutputTokens: s.Output,
		ModelCalls: s.Calls, Searches: s.LookUps, WebSearches: s.WebSearches, CarryOvers: s.CarryOvers, UnpricedCalls: max(s.Calls-s.PricedCalls, 0),
	}
	if s.PricedCalls > 0 || s.Calls == 0 {
		spend.CostUSD = new(float64(s.CostTicks) / turn.TicksPerUSD)
	}
	return spend
}
