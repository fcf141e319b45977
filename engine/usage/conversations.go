package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gateway/engine/control"
	"gateway/engine/records/ledger"
	"gateway/engine/turn"
)

// ByConversation totals the ledger's session rows from a day on, the dearest first.
func ByConversation(rows []ledger.Row, since string) (all []control.ConversationUsage) {
	byID := map[string]ledger.Row{}
	for _, row := range rows {
		if was := byID[row.Session]; row.Day >= since {
			row.Project, row.Client, row.Spend = cmp.Or(row.Project, was.Project), cmp.Or(row.Client, was.Client), was.Plus(row.Spend)
			byID[row.Session] = row
		}
	}
	for _, row := range slices.SortedFunc(maps.Values(byID), func(a, b ledger.Row) int {
		return cmp.Or(cmp.Compare(b.CostTicks, a.CostTicks), cmp.Compare(b.ListPrice(), a.ListPrice()), cmp.Compare(a.Session, b.Session))
	}) {
		all = append(all, control.ConversationUsage{
			ID: row.Session, Project: row.Project, Client: row.Client, LastDay: row.Day, Calls: row.Calls, Spend: SpendOf(row.Spend),
		})
	}
	return all
}

// ByMessage totals one conversation's entries, oldest first. Those that name no message
// are one row with no time.
func ByMessage(entries []ledger.Entry) (all []control.MessageUsage) {
	spent, misses := map[int64]turn.Spend{}, map[int64][]turn.Miss{}
	for _, e := range entries {
		spent[e.Message] = spent[e.Message].Plus(e.Spend)
		if e.Miss != "" {
			misses[e.Message] = append(misses[e.Message], e.Miss)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(spent)) {
		row := control.MessageUsage{Calls: spent[at].Calls, CacheMisses: len(misses[at]), MissCauses: misses[at], Spend: SpendOf(spent[at])}
		if at != 0 {
			row.At = new(time.UnixMilli(at))
		}
		all = append(all, row)
	}
	return all
}
