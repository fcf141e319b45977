// Package groktest has stand-ins for tests and the demo: a scripted xAI back
// end that the real Grok CLI can be pointed at, a fake CLI that takes the same
// scripts, and a client that holds conversations as Codex does. The shipped
// binary never imports it.
package groktest

import (
	"context"
	"fmt"
	"time"
)

// A Step is one thing that the scripted model does in a reply.
type Step struct {
	Kind   stepKind
	Text   string // words, an error's body, a tool's arguments or a raw line
	Tool   string
	CallID string
	Status int
	Window int // the context window that an error names
	Usage  Usage
	wait   func(context.Context)
}

type stepKind uint8

const (
	stepText stepKind = iota
	stepThought
	stepCall
	stepUsage
	stepReject
	stepDrop
	stepTruncate
	stepWait
	stepPrint
	stepCrash
	stepRunNative
	stepAskNative
)

// Usage is what a reply is billed as. Input includes Cached.
type Usage struct{ Input, Cached, Output, CostTicks int64 }

var usualUsage = Usage{Input: 100, Cached: 40, Output: 20, CostTicks: 12_000_000}

// Text is one delta of the answer.
func Text(text string) Step { return Step{Kind: stepText, Text: text} }

// Thought is one delta of reasoning.
func Thought(text string) Step { return Step{Kind: stepThought, Text: text} }

// Call calls one of the CLI's own tools.
func Call(tool, arguments string) Step { return Step{Kind: stepCall, Tool: tool, Text: arguments} }

// Use calls one of the gateway's tools by its alias.
func Use(alias, input string) Step {
	return Call("use_tool", fmt.Sprintf(`{"tool_name":"gateway__%s","tool_input":%s}`, alias, input))
}

// Bill sets the reply's usage.
func Bill(usage Usage) Step { return Step{Kind: stepUsage, Usage: usage} }

// Reject answers with an HTTP error. It must come before any output.
func Reject(status int, message string) Step {
	return Step{Kind: stepReject, Status: status, Text: message}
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
func Drop() Step { return Step{Kind: stepDrop} }

// Truncate ends the reply as if at the output limit.
func Truncate() Step { return Step{Kind: stepTruncate} }

// Wait holds the reply until a channel closes or the CLI hangs up.
func Wait(release <-chan struct{}) Step {
	return Step{Kind: stepWait, wait: func(ctx context.Context) {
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
	return Step{Kind: stepWait, wait: func(ctx context.Context) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}}
}

// Do runs a function when the reply reaches this point.
func Do(act func()) Step { return Step{Kind: stepWait, wait: func(context.Context) { act() }} }

// Print makes the fake CLI write a line of its own to its output.
func Print(line string) Step { return Step{Kind: stepPrint, Text: line} }

// Crash makes the fake CLI exit on the spot.
func Crash() Step { return Step{Kind: stepCrash} }

// RunNative makes the fake CLI report a tool of its own as run, unasked.
func RunNative(tool string) Step { return Step{Kind: stepRunNative, Tool: tool} }

// AskNative makes the fake CLI ask permission for a tool of its own.
func AskNative(tool string) Step { return Step{Kind: stepAskNative, Tool: tool, Text: "{}"} }
