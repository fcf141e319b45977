// Package continuity decides, from what a session has seen and a request, the
// move to make or the reason to refuse. It is pure, and what it keeps of a
// conversation is hashes and ids.
package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// State is what one conversation's model has seen. The zero value is a
// conversation that has not started.
type State struct {
	Setup Setup `json:"setup"`
	Phase Phase `json:"phase"`
	// Marks mirror the caller's history after its instructions.
	Marks []Mark `json:"marks"`
	// Tools are the tools that the model has been told of.
	Tools []Mark `json:"tools"`
	// Pending are the ids of the calls that await results.
	Pending []string `json:"pending,omitempty"`
	// Prompts is how many prompts stand in the CLI's history.
	Prompts int `json:"prompts"`
	// Steps are the batches of calls that stand in it.
	Steps []Step `json:"steps"`
	// Schema is the output schema of the latest prompt.
	Schema Digest `json:"schema,omitzero"`
	// Turn is the caller's id for the latest turn, if it gave one.
	Turn Digest `json:"turn,omitzero"`
	// Stopped is set from the user's End until their next message.
	Stopped bool `json:"stopped,omitzero"`
	// Rambled is set from a reply that repeated itself without end until the next message.
	Rambled bool `json:"rambled,omitzero"`
	// OverBudget is set from when a message has used its share of the allowance until the next.
	OverBudget bool `json:"overBudget,omitzero"`
	// Words are what the user last said anew, and Calls counts the model calls since.
	Words []Digest `json:"words,omitempty"`
	Calls int      `json:"calls,omitzero"`
	// Worded is set once a message has had words outside its tags.
	Worded bool `json:"worded,omitzero"`
	// Message names the user's newest message. Carried equals it once a history has
	// been carried over for that message, or for one that it repeats.
	Message Digest `json:"message,omitzero"`
	Carried Digest `json:"carried,omitzero"`
	// Unbilled is set when xAI turned the latest model call down, so that it cost nothing.
	Unbilled bool `json:"bounced,omitzero"`
	// Replies are the latest that the caller may name, oldest first.
	Replies []Reply `json:"replies,omitempty"`

	warm bool     // a process is running with this setup
	raw  rawSetup // lets an unchanged setup pass without being decoded
}

// Phase is where a conversation stands between two requests.
type Phase string

// The phases.
const (
	New        Phase = ""
	Idle       Phase = "idle"       // the turn is finished
	Holding    Phase = "holding"    // the CLI is waiting for tool results
	Unfinished Phase = "unfinished" // the turn is under way, or was cut off
	Summarised Phase = "summarised" // the caller has its compaction summary
)

// A Mark stands for one item or tool.
type Mark struct {
	Kind   turn.Kind `json:"kind,omitzero"`
	Digest Digest    `json:"digest"`
	// Gist is set where it differs from Digest. See gistOf.
	Gist   Digest `json:"gist,omitzero"`
	Blocks Blocks `json:"blocks,omitzero"`
	Tokens int    `json:"tokens,omitzero"`
	// Ref is the digest of the id by which the caller may refer to it.
	Ref Digest `json:"ref,omitzero"`
	// Prompt is the index of the CLI prompt under which the model saw it.
	Prompt int `json:"prompt"`
	// Step is how many steps the model had made by then.
	Step int `json:"step,omitzero"`
	// Aside is set on a request for a summary, which the caller never keeps.
	Aside  bool   `json:"aside,omitzero"`
	Form   Form   `json:"form,omitzero"`
	Images Images `json:"images,omitzero"`
	// Loose is set on what the caller may move, or take away again.
	Loose bool `json:"loose,omitzero"`

	raw    uint64 // the Sum of the bytes that it last came as
	joined Digest // of an answer with its reasoning written in front
}

// Form is the shape in which the model is given an item.
type Form uint8

// The forms. Their numbers are stored.
const (
	original  Form = iota
	retold         // the model's own work, told back to it as text
	unwritten      // to be retold, because the CLI never wrote it down
	withheld       // a tool output that xAI refused, with a note in its place
	quoted         // part of a history that was carried over
	emptied        // the same, but a tool output whose text did not fit
	omitted        // the same, but none of it fitted
)

// Images says how an item's images have fared with xAI.
type Images uint8

// Their numbers are stored.
const (
	noImages Images = iota
	untried
	accepted
	rejected
)

// Values of Mark.Prompt that are not indexes.
const (
	owed      = -1 // the model has not answered it yet, so it may not have seen it
	neverTold = -2 // never to be told: it is in the system prompt, or was given up
)

// Started reports whether the CLI holds a session for the conversation.
func (s *State) Started() bool { return s.Phase != New }

// Answered records that the model has answered under the prompt with this
// index, and so has seen all that it was sent.
func (s *State) Answered(prompt int) {
	s.Prompts = prompt + 1
	for _, marks := range [][]Mark{s.Marks, s.Tools} {
		for i := range marks {
			if marks[i].Prompt == owed {
				marks[i].Prompt, marks[i].Step = prompt, len(s.Steps)
			}
		}
	}
}

// Heard takes on what a plan knows of the user's newest message, although the plan is not
// carried out. The message then counts as new once, however it comes back.
func (s *State) Heard(next State) {
	s.Turn, s.Message, s.Words, s.Calls = next.Turn, next.Message, next.Words, next.Calls
	s.Stopped, s.Rambled, s.OverBudget = next.Stopped, next.Rambled, next.OverBudget
}

// ImagesAccepted records that a model call has got through with all the images so far.
func (s *State) ImagesAccepted() {
	for i, m := range s.Marks {
		if m.Images == untried {
			s.Marks[i].Images = accepted
		}
	}
}

// Arrived records that some marks reached the model, though it never answered.
func (s *State) Arrived(marks []int) {
	for _, i := range marks {
		if i >= 0 && i < len(s.Marks) {
			s.Marks[i].Prompt, s.Marks[i].Step = s.Prompts-1, len(s.Steps)
		}
	}
}

// Replied records the items of a response and the phase that it ended in.
// If it ends in calls, cliCall is the CLI's id for one of them.
func (s *State) Replied(items []turn.Item, phase Phase, cliCall string) {
	s.Phase = phase
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Call == cliCall }) {
		cliCall = "" // an id that recurs would find the wrong step
	}
	// The CLI keeps a step's text and its calls as one entry, so they share a step.
	if slices.ContainsFunc(items, func(it turn.Item) bool { return it.Kind == turn.Call }) {
		s.Steps = append(s.Steps, Step{Prompt: s.Prompts - 1, Call: cliCall})
	}
	var previous turn.Item
	for _, it := range items {
		mark := markOf(it, s.Prompts-1)
		mark.Step = len(s.Steps)
		if it.Kind == turn.Assistant && previous.Kind == turn.Reasoning {
			mark.joined = digestItem(turn.Message(turn.Assistant, previous.Text()+it.Text()))
		}
		if it.Kind == turn.Call {
			s.Pending = append(s.Pending, it.CallID)
		}
		s.Marks, previous = append(s.Marks, mark), it
	}
}

// Truncated records that the CLI threw away the newest items, as it does with those of
// a model call that did not finish. The caller has them, so the model is owed them.
func (s *State) Truncated(items int) {
	for i := len(s.Marks) - items; i < len(s.Marks); i++ {
		s.Marks[i].Prompt, s.Marks[i].Step = owed, 0
	}
}

// Extends reports whether a state still holds all that an earlier one did, as it does
// unless its history has been edited since.
func (s *State) Extends(earlier *State) bool {
	now, then := s.heard(), earlier.heard()
	return len(now) >= len(then) && slices.Equal(now[:len(then)], then)
}

func (s *State) heard() (digests []Digest) {
	for _, m := range s.Marks {
		if m.Prompt >= 0 && m.counts() {
			digests = append(digests, m.gist())
		}
	}
	return digests
}

// Cooled records that the conversation's process has gone.
func (s *State) Cooled() {
	s.warm = false
	s.Released()
}

// Awaiting returns the state as it is before a process has taken on its setup.
func (s *State) Awaiting(running Setup) State {
	awaiting := *s
	awaiting.Setup, awaiting.raw, awaiting.warm = running, rawSetup{}, false
	return awaiting
}

// Released records that the CLI no longer holds the pending calls. Their
// results can still be told to the model as text.
func (s *State) Released() {
	if s.Phase == Holding {
		s.Phase = Unfinished
	}
}
