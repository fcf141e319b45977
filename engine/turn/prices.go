package turn

// xAI's list prices for its standard model, in dollars a million tokens. Only their
// ratios are relied on.
const (
	FreshPrice  = 2.0
	CachedPrice = 0.5
	OutputPrice = 6.0
)

// DoubleFrom is the input, in tokens, from which all of a model call costs double.
const DoubleFrom = 200_000

// ListPrice estimates a cost from tokens, in millionths of a dollar. Grok's own figure
// comes only at the end of a turn.
func (s Spend) ListPrice() float64 {
	return float64(s.FreshInput)*FreshPrice + float64(s.CachedInput)*CachedPrice + float64(s.Output)*OutputPrice
}

// A Miss is why a model call paid the fresh price for history that had been sent before.
// It is stored in the ledger.
type Miss string

// The causes of a cache miss.
const (
	AfterPause        Miss = "pause"
	AfterModelChange  Miss = "model_change"
	AfterInstructions Miss = "new_instructions"
	AfterCarryOver    Miss = "carry_over"
	AfterClearing     Miss = "clearing"
	AfterCompaction   Miss = "compaction"
	AfterEdit         Miss = "edit"
	Unexplained       Miss = "unknown"
)
