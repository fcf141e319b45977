// Package scripted is a stand-in for xAI's back end, on loopback, whose model
// does what a script says. The real Grok CLI can be pointed at it. The self-test
// and the project's tests share it.
package scripted

import (
	"context"
	"fmt"
	"time"
)

// A Step is one thing that the scripted model does in a reply.
type Step struct {
	Kind   Kind
	Text   string // words, an error's body, a tool's arguments or a raw line
	Tool   string
	Source string // the URL that a search finds
	CallID string
	Status int
	Window int // the context window that an error names
	Usage  Usage
	wait   func(context.Context)
}

// A Kind is a kind of step.
type Kind uint8

// The kinds. Those from KindOther up are for a reader of bare steps to define.
const (
	KindText Kind = iota
	KindThought
	KindCall
	KindSearch
	KindUsage
	KindReject
	KindDrop
	KindTruncate
	KindWait
	KindOther
)

// Usage is what a reply is billed as. Input includes Cached.
type Usage struct{ Input, Cached, Output, CostTicks int64 }

// UsualUsage is the bill of a reply that names none.
var UsualUsage = Usage{Input: 100, Cached: 40, Output: 20, CostTicks: 12_000_000}

// Text is one delta of the answer.
func Text(text string) Step { return Step{Kind: KindText, Text: text} }

// Thought is one delta of reasoning.
func Thought(text string) Step { return Step{Kind: KindThought, Text: text} }

// Call calls one of the CLI's own tools.
func Call(tool, arguments string) Step { return Step{Kind: KindCall, Tool: tool, Text: arguments} }

// Use calls one of the gateway's tools by its alias.
func Use(alias, input string) Step {
	return Call("use_tool", fmt.Sprintf(`{"tool_name":"gateway__%s","tool_input":%s}`, alias, input))
}

// Search is a web search that xAI makes itself, whether or not it was offered.
func Search(query, source string) Step { return Step{Kind: KindSearch, Text: query, Source: source} }

// Bill sets the reply's usage.
func Bill(usage Usage) Step { return Step{Kind: KindUsage, Usage: usage} }

// Reject answers with an HTTP error. It must come before any output.
func Reject(status int, message string) Step {
	return Step{Kind: KindReject, Status: status, Text: message}
}

// Overflow rejects the request as too long for the context.
func Overflow() Step {
	return Reject(400, "This model's maximum prompt length is 256000 but the request contains 300000 tokens.")
}

// Overfull is Overflow with the header at which the real CLI starts to compact.
func Overfull() Step {
	step := Overflow()
	step.Window = 256_000
	return step
}

// Drop cuts the connection with the reply unfinished.
func Drop() Step { return Step{Kind: KindDrop} }

// Truncate ends the reply as if at the output limit.
func Truncate() Step { return Step{Kind: KindTruncate, Text: "max_output_tokens"} }

// Filter ends the reply as xAI's content filter does.
func Filter() Step { return Step{Kind: KindTruncate, Text: "content_filter"} }

// Wait holds the reply until a channel closes or the CLI hangs up.
func Wait(release <-chan struct{}) Step {
	return Step{Kind: KindWait, wait: func(ctx context.Context) {
		select {
		case <-release:
		case <-ctx.Done():
		}
	}}
}

// Hang holds the reply until the CLI hangs up.
func Hang() Step { return Wait(nil) }

// Pause holds the reply for a while.
func Pause(d time.Duration) Step {
	return Step{Kind: KindWait, wait: func(ctx context.Context) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}}
}

// Do runs a function when the reply reaches this point.
func Do(act func()) Step { return Step{Kind: KindWait, wait: func(context.Context) { act() }} }
