package turn

import (
	"fmt"
	"strings"
	"sync"
)

// MaxReplyBytes bounds the text of one reply, far above any model's output
// limit, so that a CLI that floods cannot fill memory.
const MaxReplyBytes = 16 << 20

// MaxUnseenCalls bounds the model calls behind one reply. Only the last of them
// hands the caller anything to run, so the rest are searches and slips.
const MaxUnseenCalls = 25

const (
	// itemCost is what an item counts for beyond its text, so that a flood of
	// tiny items is bounded too.
	itemCost = 1 << 10
	// maxBacklog is how many events may wait before deltas are merged.
	maxBacklog = 1 << 12
)

// Stop says why the model stopped.
type Stop string

// The stop reasons. Whatever else the CLI reports becomes StopUnknown.
const (
	StopEndTurn     Stop = "end_turn"
	StopMaxTokens   Stop = "max_tokens"
	StopMaxRequests Stop = "max_turn_requests"
	StopRefusal     Stop = "refusal"
	StopCancelled   Stop = "cancelled"
	StopUnknown     Stop = "unknown"
)

// StopFull is the gateway's own: the context is full, and the turn is not over.
const StopFull Stop = "context_full"

// ParseStop maps the CLI's word for a stop through the list above.
func ParseStop(word string) Stop {
	switch stop := Stop(word); stop {
	case StopEndTurn, StopMaxTokens, StopMaxRequests, StopRefusal, StopCancelled:
		return stop
	default:
		return StopUnknown
	}
}

// An Event is one step of a reply. Exactly one of Delta, Item and End is set.
type Event struct {
	Kind  Kind   // of the item that Delta belongs to
	Delta string // more of the open item, or the start of a new one
	Item  *Item  // a finished item
	End   *End   // the last event
}

// End closes a reply.
type End struct {
	Stop    Stop
	Usage   *Usage // of the last model call; nil when unknown
	Failure *Failure
	// Sequence is the caller's stop sequence, if the reply was cut at one.
	Sequence string
}

// A Reply carries events from the goroutine that produces them to the one
// that writes them out. Producing never blocks, so a slow reader cannot stall
// a session.
type Reply struct {
	// The producer owns these.
	open     Kind
	text     strings.Builder
	items    []Item
	size     int
	rambling bool

	ready chan struct{}
	mu    sync.Mutex // guards queue and ended
	queue []Event
	ended bool
}

// NewReply returns an empty reply.
func NewReply() *Reply { return &Reply{ready: make(chan struct{}, 1)} }

// Say adds Assistant or Reasoning text. It reports false once the reply is
// past MaxReplyBytes.
func (r *Reply) Say(kind Kind, delta string) bool {
	r.size += len(delta)
	if delta == "" || r.size > MaxReplyBytes {
		return r.size <= MaxReplyBytes
	}
	if kind != r.open {
		r.Break()
		r.open = kind
	}
	r.text.WriteString(delta)
	if size := r.text.Len(); size/maxPeriod > (size-len(delta))/maxPeriod {
		r.rambling = rambles(r.text.String())
	}
	if !r.merge(kind, len(delta)) {
		r.push(Event{Kind: kind, Delta: delta})
	}
	return true
}

// merge adds the open item's newest bytes to the last waiting delta, if the
// reader has fallen far behind. An event costs many times a short delta's text.
func (r *Reply) merge(kind Kind, added int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) < maxBacklog || r.queue[len(r.queue)-1].Kind != kind {
		return false
	}
	last, text := &r.queue[len(r.queue)-1], r.text.String()
	last.Delta = text[len(text)-added-len(last.Delta):]
	return true
}

// Break finishes the open item, if there is one.
func (r *Reply) Break() {
	if r.open == 0 {
		return
	}
	item := Message(r.open, r.text.String())
	r.items = append(r.items, item)
	r.open, r.size = 0, r.size+itemCost
	r.text.Reset()
	r.push(Event{Item: &item})
}

// Searched adds a web search. It reports false once the reply is past MaxReplyBytes.
func (r *Reply) Searched(search Search) bool {
	if r.size += itemCost + len(search.Query) + len(strings.Join(search.Sources, "")); r.size > MaxReplyBytes {
		return false
	}
	r.Break()
	r.items = append(r.items, search.Item())
	r.push(Event{Item: new(search.Item())})
	return true
}

// Items returns the finished items.
func (r *Reply) Items() []Item { return r.items }

// Begun counts the items so far, the open one too.
func (r *Reply) Begun() int { return len(r.items) + min(int(r.open), 1) }

// Empty reports whether nothing has been said.
func (r *Reply) Empty() bool { return r.size == 0 }

// Finish ends the reply. Calls and the end become visible together, so a
// caller never runs half of a batch.
func (r *Reply) Finish(stop Stop, usage *Usage, calls ...Item) {
	r.Break()
	events := make([]Event, 0, len(calls)+1)
	for i := range calls {
		events = append(events, Event{Item: &calls[i]})
	}
	r.push(append(events, Event{End: &End{Stop: stop, Usage: usage}})...)
}

// Fail ends the reply and leaves the open item unfinished.
func (r *Reply) Fail(f *Failure) { r.push(Event{End: &End{Failure: f}}) }

// push drops whatever follows the end.
func (r *Reply) push(events ...Event) {
	r.mu.Lock()
	if !r.ended {
		r.queue, r.ended = append(r.queue, events...), events[len(events)-1].End != nil
	}
	r.mu.Unlock()
	select {
	case r.ready <- struct{}{}:
	default:
	}
}

// Ended reports whether the last event has been produced.
func (r *Reply) Ended() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended
}

// Ready signals that Take may have something.
func (r *Reply) Ready() <-chan struct{} { return r.ready }

// Take returns the waiting events, and keeps spare as its next queue.
func (r *Reply) Take(spare []Event) []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	events := r.queue
	r.queue = spare[:0]
	return events
}

// ItemID is the id of the message at an index among the items of the reply with an id.
func ItemID(replyID string, index int) string {
	return fmt.Sprintf("msg_%s_%d", strings.TrimPrefix(replyID, "resp_"), index)
}

// ReplyOf is the reverse of ItemID.
func ReplyOf(itemID string) (replyID string) {
	reply, _, _ := strings.CutLast(strings.TrimPrefix(itemID, "msg_"), "_")
	return "resp_" + reply
}
