// Package client says how a program that we know differs from a plain caller of an API.
// Each such program has a Dialect in a package below this one.
package client

import (
	"cmp"
	"net/http"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Dialect is one program's way of using the APIs. The zero value is a plain caller's,
// and any function but Matches may be nil.
type Dialect struct {
	// Client goes with each request, for the rest of the engine.
	turn.Client
	// Matches reports whether a request is the program's.
	Matches func(path string, header http.Header) bool
	// Conversation is its id for the conversation, where the usual headers lack that.
	Conversation func(http.Header) string
	// Interpret adds what the API does not say: who is asking and why, which messages the
	// program wrote by itself, and its traits.
	Interpret func(http.Header, *wire.Request) error
	// AdaptFailure changes a failure that the program would hide, or retry in vain. It is given
	// a copy, and the headers of the request and the response.
	AdaptFailure func(f *turn.Failure, request, response http.Header)
}

// Of returns the last dialect that matches a request, or else the plain one.
func Of(r *http.Request, known []Dialect) Dialect {
	for _, d := range slices.Backward(known) {
		if d.Matches(r.URL.Path, r.Header) {
			return d
		}
	}
	return Dialect{}
}

// Parse reads a request as the program means it.
func (d Dialect) Parse(format wire.Format, header http.Header, body []byte) (*wire.Request, error) {
	req, err := format.Parse(d.conversation(header), body)
	if err != nil {
		return nil, err
	}
	if d.Matches == nil {
		interpretPlainly(header, req)
		return req, req.Unhonoured
	}
	req.Client = d.Client
	if d.Interpret != nil {
		err = d.Interpret(header, req)
	}
	req.Traits.Known = true
	return req, err
}

// conversation takes a thread's id first, because sub-agents share their parent's session.
func (d Dialect) conversation(header http.Header) (id string) {
	if d.Conversation != nil {
		id = d.Conversation(header)
	}
	for _, name := range []string{"thread-id", "session-id", "session_id", "x-session-id", "x-session-affinity"} {
		id = cmp.Or(id, header.Get(name))
	}
	return id
}

// Report returns a failure as the program must be told of it, with its Status set.
func (d Dialect) Report(f turn.Failure, request, response http.Header) *turn.Failure {
	f.Status = cmp.Or(f.Status, f.Code.Status())
	if f.Code == turn.AllowanceSpent || f.Status < http.StatusTooManyRequests {
		response.Set("x-should-retry", "false") // which the makers' SDKs obey
	}
	if d.AdaptFailure != nil {
		d.AdaptFailure(&f, request, response)
	}
	return &f
}
