// Package budget works out how much of the allowance each conversation has used since
// its user's last message. xAI gives one figure for the whole account, so its rise is
// shared among the conversations by what each has cost.
package budget

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxFollowed is several times as many conversations as can be at work.
const maxFollowed = 256

// A Budget follows one account.
type Budget struct {
	mu       sync.Mutex // guards all
	messages *lru.Cache[string, *message]
	total    float64 // the cost of all work so far
	percent  float64 // at the latest reading
}

type message struct {
	sent time.Time
	// start is the figure of the first reading that began after that.
	start *float64
	// own is the conversation's cost since, and before is the total until then.
	own, before float64
}

// New returns a budget that follows no conversation yet.
func New() *Budget {
	messages, _ := lru.New[string, *message](maxFollowed) // the size is valid
	return &Budget{messages: messages}
}

// Begin starts a conversation's count again.
func (b *Budget) Begin(conversation string, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages.Add(conversation, &message{sent: now, before: b.total})
}

// Join counts a conversation's work towards the message of one that it works for, if that
// is being followed.
func (b *Budget) Join(conversation, parent string) (followed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, followed := b.messages.Get(parent)
	if followed {
		b.messages.Add(conversation, m)
	}
	return followed
}

// Add books a cost, in any one unit.
func (b *Budget) Add(conversation string, cost float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += cost
	if m, ok := b.messages.Get(conversation); ok {
		m.own += cost
	}
}

// Read takes a reading of the percentage used. After a reset, every count starts again.
func (b *Budget) Read(percent float64, began time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.percent = percent
	for _, m := range b.messages.Values() {
		if m.start == nil && !began.Before(m.sent) || m.start != nil && percent < *m.start {
			m.start = &percent
		}
	}
}

// Used is a conversation's share of the percentage points, as far as that is known. It
// reports false for one that is not being followed.
func (b *Budget) Used(conversation string) (points float64, followed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, followed := b.messages.Peek(conversation)
	if !followed || m.start == nil || m.own == 0 {
		return 0, followed
	}
	const rounding = 1e-6 // in the sums, which must not keep a whole share just under a limit
	return (b.percent-*m.start)*m.own/(b.total-m.before) + rounding, true
}
