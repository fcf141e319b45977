package turn

import "time"

// Usage counts tokens. Fresh and cached input never overlap.
type Usage struct {
	FreshInput  int64
	CachedInput int64
	Output      int64
	Reasoning   int64 // part of Output
}

// Input is all that the model read.
func (u Usage) Input() int64 { return u.FreshInput + u.CachedInput }

// Total is the size of the context after a model call.
func (u Usage) Total() int64 { return u.Input() + u.Output }

// Spend is what some work took from the allowance.
type Spend struct {
	FreshInput  int64 `json:"fresh,omitzero"`
	CachedInput int64 `json:"cached,omitzero"`
	Output      int64 `json:"output,omitzero"`
	Calls       int64 `json:"calls,omitzero"`
	LookUps     int64 `json:"searches,omitzero"` // for a tool's schema
	WebSearches int64 `json:"webSearches,omitzero"`
	CarryOvers  int64 `json:"carryOvers,omitzero"`
	// CostTicks is the cost of PricedCalls of those Calls; Grok reported none
	// for the rest.
	CostTicks   int64 `json:"ticks,omitzero"`
	PricedCalls int64 `json:"priced,omitzero"`
}

// TicksPerUSD is Grok's unit of cost.
const TicksPerUSD = 1e10

// Spend is the usage as one model call of unknown cost.
func (u Usage) Spend() Spend {
	return Spend{FreshInput: u.FreshInput, CachedInput: u.CachedInput, Output: u.Output, Calls: 1}
}

// Plus adds two spends.
func (s Spend) Plus(o Spend) Spend {
	return s.combine(o, func(a, b int64) int64 { return a + b })
}

// Beyond is the part of s that o does not already count.
func (s Spend) Beyond(o Spend) Spend {
	return s.combine(o, func(a, b int64) int64 { return max(a-b, 0) })
}

func (s Spend) combine(o Spend, op func(a, b int64) int64) Spend {
	return Spend{
		FreshInput:  op(s.FreshInput, o.FreshInput),
		CachedInput: op(s.CachedInput, o.CachedInput),
		Output:      op(s.Output, o.Output),
		Calls:       op(s.Calls, o.Calls),
		LookUps:     op(s.LookUps, o.LookUps),
		WebSearches: op(s.WebSearches, o.WebSearches),
		CarryOvers:  op(s.CarryOvers, o.CarryOvers),
		CostTicks:   op(s.CostTicks, o.CostTicks),
		PricedCalls: op(s.PricedCalls, o.PricedCalls),
	}
}

// Allowance is how much of the subscription's current period is gone. A nil
// or zero field is unknown.
type Allowance struct {
	UsedPercent *float64  `json:"usedPercent,omitzero"`
	StartedAt   time.Time `json:"startedAt,omitzero"`
	ResetsAt    time.Time `json:"resetsAt,omitzero"`
	// CreditCents is the paid credit that xAI draws on once the allowance is gone.
	CreditCents int64 `json:"creditCents,omitzero"`
}

// Spent reports whether the allowance is known to be gone.
func (a Allowance) Spent() bool { return a.UsedPercent != nil && *a.UsedPercent >= 100 }
