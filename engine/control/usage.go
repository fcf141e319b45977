package control

import (
	"fmt"
	"strconv"
	"time"

	"gateway/engine/turn"
)

// Spend is what some work took from the allowance, in Grok's own figures.
type Spend struct {
	FreshInputTokens  int64 `json:"freshInputTokens"`
	CachedInputTokens int64 `json:"cachedInputTokens"`
	OutputTokens      int64 `json:"outputTokens"`
	ModelCalls        int64 `json:"modelCalls"`
	Searches          int64 `json:"searches"`
	WebSearches       int64 `json:"webSearches"`
	CarryOvers        int64 `json:"carryOvers"`
	// CostUSD covers every model call but UnpricedCalls, for which Grok reported
	// no cost. It is nil when that is all of them.
	CostUSD       *float64 `json:"costUsd"`
	UnpricedCalls int64    `json:"unpricedCalls"`
}

// Tokens is all input and output together.
func (s Spend) Tokens() int64 { return s.FreshInputTokens + s.CachedInputTokens + s.OutputTokens }

// CacheShare words how much of the input came from xAI's cache.
func (s Spend) CacheShare() string {
	input := s.FreshInputTokens + s.CachedInputTokens
	if input == 0 {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(s.CachedInputTokens)/float64(input))
}

// Cost words the cost, and never shows an unknown one as zero.
func (s Spend) Cost() string {
	if s.CostUSD == nil {
		return "unknown"
	}
	text := fmt.Sprintf("$%.2f", *s.CostUSD)
	if *s.CostUSD > 0 && *s.CostUSD < 0.01 {
		text = fmt.Sprintf("$%.4f", *s.CostUSD)
	}
	if s.UnpricedCalls > 0 {
		text += " or more"
	}
	return text
}

// Abbreviate words a count in at most six characters, such as 12.3k.
func Abbreviate(n int64) string {
	switch f := float64(n); {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", f/1e3)
	case n < 999_950_000:
		return fmt.Sprintf("%.1fM", f/1e6)
	default:
		return fmt.Sprintf("%.1fB", f/1e9)
	}
}

// Usage is the ledger, summed up.
type Usage struct {
	Total Spend `json:"total"`
	Today Spend `json:"today"`
	// Week is today and the six days before it.
	Week Spend `json:"week"`
	// Month has one entry for each of the last 30 days, ending with today.
	Month []DayUsage `json:"month"`
	// Rows has one entry for each day and model that was used, oldest first.
	Rows []DayUsage `json:"rows"`
	// Readings are of the first provider's allowance in this period, oldest first.
	Readings []Reading `json:"readings"`
	// Projects has one entry for each project, the largest first. What was booked
	// with none is under an empty name.
	Projects []ProjectUsage `json:"projects"`
	// Models has one entry for each model.
	Models []ModelUsage `json:"models"`
	// Conversations and Messages are there if the query asks for them.
	Conversations []ConversationUsage `json:"conversations"`
	Messages      []MessageUsage      `json:"messages"`
}

// ConversationUsage is one conversation's spend, or one one-shot run's.
type ConversationUsage struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Client  string `json:"client"`
	LastDay string `json:"lastDay"`
	Calls   int64  `json:"calls"`
	Spend   `json:",embed"`
}

// MessageUsage is what was spent between one message of the user's and the next.
type MessageUsage struct {
	// At is nil for all that was booked with no message.
	At          *time.Time `json:"at"`
	Calls       int64      `json:"calls"`
	CacheMisses int        `json:"cacheMisses"`
	// MissCauses has the cause of each, in order.
	MissCauses []turn.Miss `json:"missCauses"`
	Spend      `json:",embed"`
}

// ModelUsage is one model's spend.
type ModelUsage struct {
	Model string `json:"model"`
	Spend `json:",embed"`
}

// ProjectUsage is one project's spend.
type ProjectUsage struct {
	Project string `json:"project"`
	Spend   `json:",embed"`
}

// A UsageQuery narrows all but Today, Week and Month.
type UsageQuery struct {
	// Since is the first day that counts, such as 2027-01-02, or empty for all.
	Since string `json:"since"`
	// ByConversation asks for Conversations. Conversation narrows Total to the one with
	// that id, and asks for its Messages.
	ByConversation bool   `json:"byConversation,omitzero"`
	Conversation   string `json:"conversation,omitzero"`
}

// DayUsage is one local day's spend, on one model or on all.
type DayUsage struct {
	Day   string `json:"day"` // such as 2027-01-02
	Model string `json:"model,omitzero"`
	Spend `json:",embed"`
}

// Moment words a time to come: by its weekday if that is enough, or else by its date.
func Moment(t, now time.Time) string {
	t, now = t.Local(), now.Local()
	switch {
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("today 15:04")
	case t.After(now) && t.Sub(now) < 6*24*time.Hour:
		return t.Format("Monday 15:04")
	default:
		return t.Format("2 Jan 15:04")
	}
}
