// Package wire is what the server needs of an HTTP API. Each format has a package
// below this one, which translates to and from package turn and does no I/O.
package wire

import (
	"gateway/engine/turn"
)

// Limits on a request, far above what fits a model's context.
const (
	MaxBodyBytes = 64 << 20
	MaxItems     = 100_000
	MaxTools     = 4096
	// A name is repeated, in every heartbeat or for every tool of a namespace, so
	// the body's limit does not bound what it costs.
	MaxName = 1 << 10
)

// A Format is one API, as its specification has it.
type Format interface {
	// Parse gives a request that points into body. The conversation's id may be empty.
	Parse(conversation string, body []byte) (*Request, error)
	// Encoder starts the response to a request.
	Encoder(*Request) Encoder
	// ErrorBody is the whole of a response that is not a 200.
	ErrorBody(*turn.Failure) []byte
}

// A Request is a turn.Request with what only the server needs to know of it.
type Request struct {
	turn.Request
	Stream bool
	// DryRun asks for no output at all.
	DryRun bool
	// OneToken asks for a reply too short to be of any use.
	OneToken bool
	// Reasoning and Usage ask for those, in a format that can leave them out.
	Reasoning, Usage bool
	// Unhonoured refuses a member that we cannot honour, and that would change the answer.
	// A coding agent that we know is served without it.
	Unhonoured error
}

// An Encoder builds one response from a reply's events.
type Encoder interface {
	Add(turn.Event)
	// Heartbeat adds an event with no news.
	Heartbeat()
	// Take returns what has been encoded since the last call. It is valid until
	// the encoder is used again.
	Take() []byte
}
