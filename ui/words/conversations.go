package words

import (
	"cmp"
	"slices"
	"time"

	"gateway/engine/control"
	"gateway/engine/turn"
)

// A Conversation is one row of the list, whether or not it has a session.
type Conversation struct {
	control.Name
	Model    string
	Spent    control.Spend
	Activity turn.Activity
	// State is the activity, or else when the conversation was last used or will close.
	State string
	// HasSlot is set if ending it would free one, and Resumable if it would still go on.
	HasSlot, Resumable bool
}

// Conversations are all of a provider's: those at work, and then the others, the newest first.
func Conversations(p control.Provider, now time.Time) []Conversation {
	all := make([]Conversation, 0, len(p.Sessions)+len(p.Saved))
	for _, s := range slices.Backward(p.Sessions) {
		c := Conversation{s.Name, s.Model, s.Spent, s.State, s.State.Words(), s.HasSlot, s.Resumable}
		if s.State == turn.Idle && !s.Resumable {
			c.State = cmp.Or(Closes(s, now), c.State)
		}
		all = append(all, c)
	}
	working := map[string]int{} // a chat works while its sub-agent does
	for _, c := range all {
		if c.Activity != turn.Idle {
			working[c.ID], working[c.Parent] = 1, 1
		}
	}
	slices.SortStableFunc(all, func(a, b Conversation) int { return working[b.ID] - working[a.ID] })
	for _, s := range p.Saved {
		all = append(all, Conversation{s.Name, s.Model, s.Spent, turn.Idle, "used " + Ago(s.LastUsed, now), false, true})
	}
	return Grouped(all, func(c Conversation) control.Name { return c.Name })
}

// CostSoFar is empty until Grok has priced something, which it does at the end of a turn.
func CostSoFar(spent control.Spend) string {
	if spent.CostUSD == nil {
		return ""
	}
	return spent.Cost()
}
