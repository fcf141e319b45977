package continuity

import (
	"gateway/engine/turn"
)

// Move is how a request reaches the model.
type Move uint8

// The moves.
const (
	// Seed opens a new CLI session with its first prompt, which may quote a history.
	Seed Move = iota + 1
	// Prompt sends a new prompt, once any prompt still open is cancelled and
	// the CLI's history is cut back to Next.Prompts.
	Prompt
	// Deliver answers the calls that the CLI is holding.
	Deliver
	// Acknowledge has nothing to do: the caller already holds the whole reply.
	Acknowledge
)

// A Plan is what to do for one request.
type Plan struct {
	Move Move
	// Spoke is set when the request brings a new message of the user's, which lifts any brake.
	Spoke bool
	// Launch is set when the move needs a new CLI process, and Reinstruct
	// when that process needs a new system prompt.
	Launch, Reinstruct bool
	// Fork is set when the process opens a copy of the parent's session.
	Fork bool
	// Trim, when set, is how many prompts to leave in the transcript before the
	// process opens it. Cut is set when the last of them must be cut short at a step.
	Trim *int
	Cut  *Step
	// Rewind is set when the CLI's history holds prompts that must go, and Realign
	// when it may.
	Rewind, Realign bool
	// Carry is set when the move sends a history that the model has not been given.
	Carry *Carry
	// Tell is what the model has yet to see, in order.
	Tell []Told
	// Announce names the tools that the model has yet to hear of.
	Announce []turn.ToolName
	// Next is the state once the move is under way.
	Next State
}

// Told is an item with the index of its mark in Plan.Next, or -1.
type Told struct {
	turn.Item
	Mark int
}

// Items returns what the plan tells, without the marks.
func (p *Plan) Items() []turn.Item {
	items := make([]turn.Item, len(p.Tell))
	for i, t := range p.Tell {
		items[i] = t.Item
	}
	return items
}

// Retell replaces what Items returned.
func (p *Plan) Retell(items []turn.Item) {
	for i, it := range items {
		p.Tell[i].Item = it
	}
}

// Tokens estimates the size of what the plan tells.
func (p *Plan) Tokens() (tokens int) {
	for _, t := range p.Tell {
		tokens += t.Tokens()
	}
	return tokens
}

// OnlyAdds reports whether the plan goes on from all that its session holds.
func (p *Plan) OnlyAdds() bool { return p.Move != Seed && !p.Fork && !p.Rewind && p.Cut == nil }

// Rules is the set of moves that a conversation may make.
type Rules uint8

const (
	// Strict allows only the results of the held calls, or new messages after
	// a finished turn.
	Strict Rules = iota
	// Resumable also allows whatever the CLI can do with its session, and
	// carrying over as the last resort.
	Resumable
	// forking is Resumable for a history that was copied from another
	// conversation, perhaps without its tool steps.
	forking
)

// needs is what the plan asks of the CLI, coming from a state.
func (p *Plan) needs(from *State) (needs turn.Lack) {
	reopens := p.Launch && p.Move != Seed
	for lack, needed := range map[turn.Lack]bool{
		turn.NoResume | turn.NoTranscript: reopens,
		turn.NoSwitch:                     reopens && p.Next.Setup.Model != from.Setup.Model,
		turn.NoFork:                       p.Fork,
		turn.NoRewind:                     p.Rewind,
		turn.NoCut:                        p.Cut != nil,
	} {
		if needed {
			needs |= lack
		}
	}
	return needs
}
