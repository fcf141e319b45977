package grok

import (
	"gateway/engine/turn"
)

// totals is usage as a prompt's result gives it, where input includes cached
// input.
type totals struct {
	Input     int64  `json:"inputTokens"`
	Cached    int64  `json:"cachedReadTokens"`
	Output    int64  `json:"outputTokens"`
	Reasoning int64  `json:"reasoningTokens"`
	Calls     int64  `json:"modelCalls"`
	CostTicks *int64 `json:"costUsdTicks"`
}

func (t totals) usage() turn.Usage {
	return turn.Usage{FreshInput: max(t.Input-t.Cached, 0), CachedInput: t.Cached, Output: t.Output, Reasoning: t.Reasoning}
}

func (t totals) spend() turn.Spend {
	spend := t.usage().Spend()
	spend.Calls = t.Calls
	if t.CostTicks != nil {
		spend.CostTicks, spend.PricedCalls = *t.CostTicks, t.Calls
	}
	return spend
}

// callUsage is usage as one model call reports it, where input leaves cached
// input out.
type callUsage struct {
	Input     int64 `json:"input_tokens"`
	CacheRead int64 `json:"cache_read_input_tokens"`
	CacheMade int64 `json:"cache_creation_input_tokens"`
	Output    int64 `json:"output_tokens"`
	Reasoning int64 `json:"reasoning_tokens"`
}

func (u callUsage) usage() turn.Usage {
	return turn.Usage{FreshInput: u.Input + u.CacheMade, CachedInput: u.CacheRead, Output: u.Output, Reasoning: u.Reasoning}
}
