package session

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/turn"
)

// A call is one use of a caller's tool, followed from the CLI's first mention
// of it until the CLI has its result.
type call struct {
	announced bool   // the CLI asked permission for it
	id        string // the CLI's, from that request
	alias     string
	signature string
	item      turn.Item
	stage     stage

	held   *toolhost.Call // nil until its tools/call arrives
	result []turn.Part
}

type stage uint8

const (
	gathering stage = iota // the caller has not heard of it
	reported               // the caller is running it
	answered               // its result awaits its tools/call
	void                   // its prompt ended, but its tools/call may yet come
)

// A batch is the calls that are in play. The CLI asks permission for all of a
// step's calls before it sends any, then keeps at most 16 in flight, so a call
// can be reported and even answered before its tools/call arrives.
type batch struct {
	calls []*call
	// last is the signature of the latest call reported, and repeats is set if the one
	// before it was the same.
	last    string
	repeats bool
}

// add notes a call that the model has made.
func (b *batch) add(entry toolhost.Entry, input jsontext.Value) *call {
	c := &call{alias: entry.Alias, signature: toolhost.Signature(input), item: entry.Call(input)}
	b.calls = append(b.calls, c)
	return c
}

// match finds the call that a tools/call belongs to, and answers it at once if
// it can. It returns nil for one that was never announced.
func (b *batch) match(held *toolhost.Call) *call {
	signature := toolhost.Signature(held.Input)
	var found *call
	for _, c := range b.calls {
		free := c.held == nil || c.held.Dropped()
		if free && c.alias == held.Alias && c.signature == signature && (found == nil || found.stage == void) {
			found = c
		}
	}
	if found == nil {
		return nil
	}
	found.held = held
	switch found.stage {
	case answered:
		b.answer(found, found.result)
	case void:
		held.Fail(prompt.NotRun)
		b.remove(found)
	case gathering, reported:
	}
	return found
}

func (b *batch) answer(c *call, result []turn.Part) {
	c.stage, c.result = answered, result
	if c.held != nil && !c.held.Dropped() {
		c.held.Answer(result)
		b.remove(c)
	}
}

func (b *batch) remove(c *call) {
	b.calls = slices.DeleteFunc(b.calls, func(other *call) bool { return other == c })
}

// failed forgets a call that the CLI gave up without sending. Its word that a
// call completed is no use here: equal calls may have changed places.
func (b *batch) failed(id string) {
	b.calls = slices.DeleteFunc(b.calls, func(c *call) bool { return c.id == id && c.held == nil && c.stage != reported })
}

func (b *batch) at(stage stage) []*call {
	return slices.DeleteFunc(slices.Clone(b.calls), func(c *call) bool { return c.stage != stage })
}

func (b *batch) reported() []*call { return b.at(reported) }

// ids are the CLI's for the reported calls, by the caller's. It is nil unless each has its own.
func (b *batch) ids() map[string]string {
	ids, seen := map[string]string{}, map[string]bool{"": true}
	for _, c := range b.reported() {
		if seen[c.id] {
			return nil
		}
		ids[c.item.CallID], seen[c.id] = c.id, true
	}
	return ids
}

// hasUnreported reports whether the CLI is waiting on a call that the caller
// has not heard of.
func (b *batch) hasUnreported() bool {
	return slices.ContainsFunc(b.calls, func(c *call) bool { return c.stage == gathering && c.held != nil })
}

// report hands over the gathered calls, or just the first if single is set.
// The others are then answered as not run.
func (b *batch) report(single bool) []turn.Item {
	var items []turn.Item
	for _, c := range b.at(gathering) {
		c.stage = reported
		b.last, b.repeats = c.alias+c.signature, b.last == c.alias+c.signature
		if !single || len(items) == 0 {
			items = append(items, c.item)
		}
	}
	return items
}

// abandon fails the calls of a prompt that is over.
func (b *batch) abandon() {
	b.calls = slices.DeleteFunc(b.calls, func(c *call) bool {
		gone := c.held != nil || c.stage == void
		c.stage = void
		if c.held != nil {
			c.held.Fail(prompt.NotRun)
		}
		return gone
	})
}

// tag puts the name of a conversation that we named into the ids of its new calls.
func (b *batch) tag(conversation string) {
	for _, c := range b.at(gathering) {
		c.item.CallID = turn.NewCallID(strings.TrimPrefix(conversation, namePrefix))
	}
}
