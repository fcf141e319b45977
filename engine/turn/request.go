// Package turn is the vocabulary that the rest of the engine shares: a
// request, its items and tools, the reply, and the ways to fail. It knows no
// wire format and imports nothing of ours.
package turn

import (
	"hash/maphash"
	"slices"
)

// A Request asks the model for its next step in a conversation.
type Request struct {
	// Conversation is the caller's id for it, or empty for a standalone request.
	Conversation string
	// Parent is the conversation that this one was forked or spawned from.
	Parent string
	Role   Role
	// Turn is the caller's id for the work that one message set off, if it has one.
	Turn    string
	Purpose Purpose
	// Habits are those of the program that sent the request, if it has any.
	Habits Client

	Model  string
	Effort string // empty means the model's default

	// Instructions come ahead of the developer messages that open History.
	Instructions string
	History      History
	Tools        Lazy[[]Tool]
	Choice       Choice
	// Schema is the JSON schema that the final answer must match, if any.
	Schema string

	// Advice is the gateway's own remark on the newest tool result.
	Advice string
	// Lessons are facts to state once, when the conversation starts.
	Lessons []string
}

// A Role says who is speaking in a conversation.
type Role string

// The roles. In all but the first, the messages come from another model.
const (
	Chat     Role = ""
	SubAgent Role = "sub-agent"
	Review   Role = "review"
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
