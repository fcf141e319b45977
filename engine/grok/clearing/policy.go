// Package clearing takes old tool results, arguments and reasoning out of the Grok
// CLI's transcript, so that the model does not pay to read them again at every step.
// It decides when that is worth it, edits the file, and keeps what it took for recall.
package clearing

import "gateway/engine/turn"

// RecentSteps is how many of the latest tool steps are always whole.
const RecentSteps = 10

const (
	// minFreed keeps clearings rare where the steps are small.
	minFreed = 5_000
	// headroom is how far under the ceiling a clearing must get to stand in for a
	// compaction. With less, the next few steps would need another.
	headroom = 10_000
)

// A Size is one model call's share of a history, in tokens.
type Size struct {
	Tokens int
	// Clearable is what clearing it would free.
	Clearable int
	// Step is set if it called tools.
	Step bool
}

// A Situation is all that the policy goes by.
type Situation struct {
	// History is empty if it may not be cleared.
	History []Size
	// Cold is set when xAI's cache no longer holds the history.
	Cold bool
	// Tokens is the size of the next model call, which should stay within Ceiling.
	Tokens, Ceiling int
	// MayCompact is set if the client can be asked to compact first.
	MayCompact bool
	// Last is set when no call will follow this one on the same history.
	Last bool
}

// An Action is what to do ahead of a model call.
type Action uint8

// The actions.
const (
	Nothing Action = iota
	Clear
	Compact
)

// Decide clears once the old pieces have cost as much in cached reads as the cache miss
// would. Nobody knows how long a conversation will go on, and this way neither waiting
// nor clearing can turn out to cost more than twice the other.
func Decide(s Situation) Action {
	var freed, reread, missed int
	old := s.History[:recentFrom(s.History, RecentSteps)]
	for i, size := range s.History {
		if i < len(old) {
			freed, reread = freed+size.Clearable, reread+size.Clearable*(len(old)-i)
		}
		if freed > 0 { // the cache holds up to the first change
			missed += size.Tokens
		}
	}
	missed -= freed
	switch over := s.Tokens > s.Ceiling; {
	case over && freed > 0 && (s.Last || s.Tokens-freed <= s.Ceiling-headroom):
		return Clear
	case over && s.MayCompact:
		return Compact
	case s.Last || freed < minFreed:
		return Nothing
	case over || s.Cold || float64(reread)*turn.CachedPrice >= float64(missed)*(turn.FreshPrice-turn.CachedPrice):
		return Clear
	default:
		return Nothing
	}
}

// Freeable is how many tokens a clearing would free.
func Freeable(history []Size) (tokens int) {
	for _, size := range history[:recentFrom(history, RecentSteps)] {
		tokens += size.Clearable
	}
	return tokens
}

// recentFrom is where the recent steps start.
func recentFrom(history []Size, recent int) int {
	i := len(history)
	for steps := 0; i > 0 && steps < recent; {
		if i--; history[i].Step {
			steps++
		}
	}
	return i
}
