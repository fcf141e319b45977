// Package turn is the vocabulary that the rest of the engine shares: a
// request, its items and tools, the reply, and the ways to fail. It knows no
// wire format and imports nothing of ours.
package turn

import (
	"crypto/rand"
	"hash/maphash"
	"slices"
	"strings"
)

// A Request asks the model for its next step in a conversation.
type Request struct {
	// Conversation is the caller's id for it, or empty for a standalone request.
	Conversation string
	// Parent is the conversation that this one was forked or spawned from.
	Parent string
	Role   Role
	// Nameless is set when Conversation is of the gateway's making. It is a name for
	// the history, which stays the same when the request is sent again.
	Nameless string
	// ReplyID is what the caller may call the reply later. After is such an id, of the
	// reply that History follows on from, when it holds only what is new.
	ReplyID, After string
	// Turn is the caller's id for the work that one message set off, if it has one.
	Turn    string
	Purpose Purpose
	// Unprompted is set when the client says that it began the turn by itself.
	Unprompted bool
	Client     Client
	Echo       Echo
	Traits     Traits

	Model  string
	Effort string // empty means the model's default

	// Instructions come ahead of the developer messages that open History.
	Instructions string
	History      History
	Tools        Lazy[[]Tool]
	Choice       Choice
	Search       Searching
	// Schema is the JSON schema that the final answer must match, if any.
	Schema string

	Sampling Sampling
	// Stops are the sequences that end the reply.
	Stops []string
	// Private asks that nothing of a conversation with no id outlast the gateway's run.
	Private bool

	// Bytes is the size of the body that it came in.
	Bytes int

	// Question, in a compaction that does not bring the history in its own form, is
	// all that a session which holds the history need be asked.
	Question string

	// Advice is the gateway's own remark on the newest tool result.
	Advice string
	// Lessons are facts to state once, when the conversation starts.
	Lessons []string
}

// AskAside has a fork of the conversation answer, which leaves the conversation as it is.
func (r *Request) AskAside() {
	r.Role, r.Parent, r.Conversation = SideQuestion, r.Conversation, r.Conversation+"/"+rand.Text()
}

// Sampling is how the model is to write. A zero member leaves that to xAI.
type Sampling struct {
	MaxOutput   int      `json:"maxOutput,omitzero"` // tokens
	Temperature Fraction `json:"temperature,omitzero"`
	TopP        Fraction `json:"topP,omitzero"`
}

// A Fraction may be set to 0.
type Fraction struct {
	Value float64 `json:"value"`
	IsSet bool    `json:"isSet"`
}

// Traits are the ways in which a client, or its API, differs from a plain one, which has none.
type Traits struct {
	// Known is set when a dialect says what each request is for. A plain client's asides are guessed.
	Known bool
	// KeepsHistory takes any difference in a history for an edit. Plain clients rewrite theirs.
	KeepsHistory bool
	// ExactEffort refuses an effort that the model lacks. Plain clients get the nearest.
	ExactEffort bool
	// NoForcedSteps refuses a forced tool choice that comes with tool results.
	NoForcedSteps bool
	// WholeMessages keeps a message's parts in one item. Plain clients send an item for each.
	WholeMessages bool
	// ToolsCanWait lets a change of tools wait for the end of the turn. A plain client
	// may have loaded a tool for the very next step.
	ToolsCanWait bool
	// ResendsFailedReply brings the finished items of a reply that failed back with the retry.
	ResendsFailedReply bool
	// CompactsWhenFull compacts and carries on after a reply that ends in StopFull.
	CompactsWhenFull bool
	// CompactsUnasked is told of Model.CompactAt, and takes a request to compact badly.
	CompactsUnasked bool
}

// Echo says how a reply comes back in the requests that follow it.
type Echo uint8

// The echoes.
const (
	Exact    Echo = iota
	InBlocks      // item for item, but spacing and a call's arguments may change
	Flat          // the same, with all its text as one item
)

// Of returns the items of a reply as they will come back.
func (e Echo) Of(reply []Item) []Item {
	if e == Exact {
		return reply
	}
	var echoed []Item
	text := -1
	for _, it := range reply {
		it.Lax, it.Loose = true, it.Kind == Assistant && strings.TrimSpace(it.Text()) == ""
		switch {
		case e != Flat || it.Kind != Assistant:
		case text >= 0:
			echoed[text].Parts, echoed[text].Loose = slices.Concat(echoed[text].Parts, it.Parts), echoed[text].Loose && it.Loose
			continue
		default:
			text = len(echoed)
		}
		echoed = append(echoed, it)
	}
	return echoed
}

// A Role says who is speaking in a conversation.
type Role string

// The roles. All but the first work for another conversation, and nothing said in
// them counts as the user's consent.
const (
	Chat         Role = ""
	SubAgent     Role = "sub-agent"
	Review       Role = "review"
	SideQuestion Role = "side question"
)

// Purpose tells the user's own turns from the requests that a client makes
// around them.
type Purpose uint8

// The purposes of a request.
const (
	Ordinary Purpose = iota
	Compaction
	Title
	Recap
	Memory
	Prewarm
	Probe   // asks only whether the model exists
	Errand  // part of a tool's work, which needs no history
	Unasked // anything else that the client does by itself
)

// A Tool is something that the caller offers to run.
type Tool struct {
	ToolName
	Description string
	// NamespaceHelp describes the tool's whole namespace.
	NamespaceHelp string
	// Parameters is a JSON schema in compact form, or empty.
	Parameters string
	// Freeform tools take one piece of text where others take JSON arguments.
	Freeform bool
	// Grammar describes a freeform tool's text, when the caller gave one.
	Grammar string
	// Rare is set on a tool that most tasks never use, which is described briefly.
	Rare bool
}

// ToolName identifies a tool as its caller knows it.
type ToolName struct {
	Namespace string
	Name      string
}

// Choice limits which tools the model may call in its next step. The zero
// value leaves it free.
type Choice struct {
	None     bool       // no tool
	Required bool       // at least one tool
	Only     []ToolName // none but these
	Single   bool       // one call at a time
}

// Allows reports whether the model may call a tool.
func (c Choice) Allows(tool ToolName) bool {
	return !c.None && (len(c.Only) == 0 || slices.Contains(c.Only, tool))
}

// Lazy is a piece of a request that is decoded on first use. Callers send
// their whole history with every step, and nearly all of it can be recognised
// by Sum alone.
type Lazy[T any] struct {
	raw    []byte
	sum    uint64
	index  int
	decode func(raw []byte, index int) (T, error)
	refine func(*T)
	value  *T
}

var seed = maphash.MakeSeed()

// Defer wraps raw, which must stay unchanged for as long as the result is in
// use. The index is handed to decode, for its error messages.
func Defer[T any](raw []byte, index int, decode func([]byte, int) (T, error)) Lazy[T] {
	return Lazy[T]{raw: raw, sum: maphash.Bytes(seed, raw), index: index, decode: decode}
}

// AfterModel is where the items that follow the model's last one start.
func (h History) AfterModel() int {
	for i := len(h) - 1; i >= 0; i-- {
		if it, _ := h[i].Get(); it.Kind.FromModel() { // the planner reports any error
			return i + 1
		}
	}
	return 0
}

// Known wraps a value that needs no decoding.
func Known[T any](value T) Lazy[T] { return Lazy[T]{value: &value} }

// Refine has a function amend the value once it is decoded.
func (l *Lazy[T]) Refine(amend func(*T)) {
	if l.refine = amend; l.value != nil {
		amend(l.value)
	}
}

// Sum is a hash of the raw bytes that holds within this process only. It is
// zero when there are none.
func (l *Lazy[T]) Sum() uint64 { return l.sum }

// Get returns the decoded value. It is not safe for concurrent use.
func (l *Lazy[T]) Get() (T, error) {
	if l.value != nil {
		return *l.value, nil
	}
	var value T
	if l.decode != nil {
		var err error
		if value, err = l.decode(l.raw, l.index); err != nil {
			return value, err
		}
	}
	if l.refine != nil {
		l.refine(&value)
	}
	l.value = &value
	return value, nil
}
