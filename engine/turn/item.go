package turn

import (
	"slices"
	"strings"
)

// Kind says who produced an item and what it is.
type Kind uint8

// The kinds of item. Their numbers are stored, so new ones go at the end.
const (
	User Kind = iota + 1
	Developer
	Assistant
	Reasoning
	Call
	Output
	Foreign // the work of another provider, such as a hosted tool
	Context // anything else that the client adds, such as another agent's message
	Blank   // the same, with nothing in it to read
)

// IsMessage reports whether the kind is a message to the model.
func (k Kind) IsMessage() bool { return k == User || k == Developer || k == Context || k == Blank }

// FromModel reports whether the kind is something that a model produces.
func (k Kind) FromModel() bool { return k == Assistant || k == Reasoning || k == Call }

// An Item is one entry of a conversation.
type Item struct {
	Kind  Kind
	Parts []Part // everything but a Call has these

	CallID    string   // Call and Output
	Tool      ToolName // Call
	Arguments string   // Call: JSON, or plain text when Freeform
	Freeform  bool

	// Search is set on the Reasoning that stands for a web search.
	Search *Search

	// Ref is set on an item that is only the id of one that a reply had. See ItemID.
	Ref string

	// Source is what the client says a Context or an Output came from.
	Source string
	Cue    Cue
	// Lax is set when the client may change its spacing, or all of a call but its id.
	// Loose is set when the client may move it, or take it away again.
	Lax, Loose bool
}

// A Cue is what a client's dialect shows about an item, beyond its kind.
type Cue uint8

// The cues. Most items have none.
const (
	Automatic Cue = iota + 1 // the client wrote it, in the user's role
	Abort                    // the client says that the user stopped the turn
	Asked                    // context that holds the user's own request
	Findings                 // a message that the next reply came from a review, in another conversation
	Errored                  // a result that says that its tool failed
	Summary                  // what opens a history after a compaction
	Partial                  // as much of a reply as the client got before it was cut off
	Earlier                  // the user's words in a history that is being quoted
)

// Typed reports whether the item is a message that the user wrote.
func (it Item) Typed() bool { return it.Kind == User && it.Cue == 0 }

// A Part is a run of text or one attachment.
type Part struct {
	Text       string
	Attachment *Attachment
	// Redundant is set on text that only repeats the system prompt. The model is not told it.
	Redundant bool
}

// An Attachment is an image or a file. Only an image that came inline has a
// MIME type and data.
type Attachment struct {
	MIME   string
	Base64 string
}

// Message makes an item that holds one run of text.
func Message(kind Kind, text string) Item {
	return Item{Kind: kind, Parts: []Part{{Text: text}}}
}

// Text joins the item's runs of text with newlines.
func (it Item) Text() string { return JoinText(it.Parts) }

// JoinText joins the runs of text among parts with newlines.
func JoinText(parts []Part) string {
	texts := make([]string, 0, len(parts))
	for _, p := range parts {
		if p.Attachment == nil {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// HasAttachment reports whether any of the parts is one.
func HasAttachment(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Attachment != nil })
}

// History is a conversation so far, oldest item first.
type History []Lazy[Item]

// Refine has a function amend each item once it is decoded.
func (h History) Refine(amend func(*Item)) {
	for i := range h {
		h[i].Refine(amend)
	}
}

// HistoryOf makes a History from items that are already decoded.
func HistoryOf(items ...Item) History {
	h := make(History, len(items))
	for i, it := range items {
		h[i] = Known(it)
	}
	return h
}
