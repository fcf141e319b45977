// Package wire is what the server needs of an HTTP API. Each format has a package
// below this one, which translates to and from package turn and does no I/O.
package wire

import (
	"encoding/json/jsontext"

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
	// MaxEcho is the most of a request, history aside, that a response repeats.
	MaxEcho = 1 << 20

	maxToolBytes = 16 << 20
	// A schema is taken apart later, which costs many times its size.
	maxSchemaBytes = 1 << 20
)

// A Format is one API, as its specification has it.
type Format interface {
	// Parse gives a request that points into body. The conversation's id may be empty.
	Parse(conversation string, body []byte) (*Request, error)
	// Encoder starts the response to a request. The encoder outlives the body.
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
	// Reasoning, Usage and a search's Sources ask for those, in a format that can leave them out.
	Reasoning, Usage, Sources bool
	// Unhonoured refuses a member that we cannot honour, and that would change the answer.
	// A coding agent that we know is served without it.
	Unhonoured error
	// Repeat gives the members that a response repeats from its request, in a format that has
	// them. It reads the body. Unless whole is set, it leaves the long ones empty.
	Repeat func(whole bool) jsontext.Value
	// Terse is set for a caller that reads nothing of what a response repeats.
	Terse bool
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
