// Package resume keeps what a conversation needs to outlive its process, and
// checks it against the CLI's transcript when the conversation comes back.
package resume

import (
	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/turn"
)

// version is that of the files. Fields have only ever been added to it.
const version = 1

// Saved is all that is needed to resume a conversation. Of what was said in it,
// it holds only hashes and ids.
//
// It is written before the model is given anything, and again before the caller
// is. A crash therefore leaves a file that says what was about to happen, and
// the CLI's own history says whether it did.
type Saved struct {
	Version int              `json:"version"`
	Session string           `json:"session"` // the CLI's id
	State   continuity.State `json:"state"`
	// Cuts are the CLI's ids of calls whose steps State no longer counts, and
	// which may still have to be cut from its history.
	Cuts []string `json:"cuts,omitempty"`
	// InFlight is a batch of results that the model has not answered yet.
	InFlight *Flight `json:"inFlight,omitzero"`
	// Held are the CLI's ids of the latest step's calls, by the ids that the caller knows.
	Held map[string]string `json:"held,omitempty"`
	// Legible is set once the transcript has been seen where we know it to be, so
	// that its absence means loss, and not a CLI that files it elsewhere.
	Legible bool    `json:"legible,omitzero"`
	About   About   `json:"about,omitzero"`
	Context Context `json:"context,omitzero"`
	// MessageAt is when the user's latest message came, in Unix milliseconds.
	MessageAt int64 `json:"messageAt,omitzero"`
}

// Context is what is known of the history that the model reads. Sizes are in tokens, and
// 0 where they are unknown.
type Context struct {
	// Input is what the last model call read, and At when, in Unix milliseconds.
	Input int   `json:"input,omitzero"`
	At    int64 `json:"at,omitzero"`
	// Tokens is the size of the history now.
	Tokens int `json:"tokens,omitzero"`
	// First is what the session's first call read, and Quoted how much of that was carried
	// over. No compaction would shrink the rest.
	First  int `json:"first,omitzero"`
	Quoted int `json:"quoted,omitzero"`
	// Asked is the ceiling at which the client was last asked to compact.
	Asked int `json:"asked,omitzero"`
	// Bytes is the size of the session's first request, or of the last that was too large.
	Bytes int `json:"bytes,omitzero"`
	// Unseparated is that of clearing.Transcript. It is nil in a file from before clearing.
	Unseparated *int `json:"unseparated,omitzero"`
	// Cleared is set once anything has been, and Rejected once xAI has rejected that.
	Cleared  bool `json:"cleared,omitzero"`
	Rejected bool `json:"rejected,omitzero"`
	// Refused is the message on which xAI rejected a cleared history, if it has taken none since.
	Refused continuity.Digest `json:"refused,omitzero"`
}

// About is what tells one conversation from another in a list.
type About struct {
	Client  string    `json:"client,omitzero"`
	Project string    `json:"project,omitzero"`
	Role    turn.Role `json:"role,omitzero"`
	// Parent is the id of the conversation that a sub-agent or a review works for.
	Parent string     `json:"parent,omitzero"`
	Spent  turn.Spend `json:"spent,omitzero"`
	// Title is conversation text, and is stored with the transcript.
	Title string `json:"-"`

	// Name and Keys are set for a conversation that came with no id. Passing is set
	// while it is no more than one exchange.
	Name    string          `json:"name,omitzero"`
	Keys    continuity.Keys `json:"keys,omitzero"`
	Passing bool            `json:"passing,omitzero"`
	// Private is set once such a conversation has asked not to be stored.
	Private bool `json:"private,omitzero"`
}

// Answered records that the model has seen all that it was sent under a prompt.
func (s *Saved) Answered(prompt int) {
	s.State.Answered(prompt)
	s.InFlight = nil
}

// Cut notes a step, if any, that must go from the CLI's history.
func (s *Saved) Cut(step *continuity.Step) {
	if step != nil {
		s.Cuts = append(s.Cuts, step.Call)
	}
}

// A Flight is the tool results of one step, on their way to the model.
type Flight struct {
	Results []Result `json:"results"`
	// Interjected are the marks of what went as an interjection.
	Interjected []int `json:"interjected"`
}

// A Result is one tool result, with the marks of all that it carried.
type Result struct {
	grok.Receipt `json:",embed"`
	Marks        []int `json:"marks"`
}
