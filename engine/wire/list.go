package wire

import (
	"encoding/json/jsontext"
	"hash/maphash"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/turn"
)

// A Scanner remembers several times as many conversations as can have a session,
// unless they are far longer than any real one.
const (
	maxOutlines   = 64
	maxRemembered = 20_000 // pieces
)

// A Scanner finds the history in a body without decoding it. Each request of a
// conversation starts with the bytes of the one before, and a hash confirms those
// ten times faster than a scan. It keeps offsets and hashes, never content.
type Scanner struct {
	split    Splitter
	outlines *lru.Cache[uint64, []element]
}

// A Splitter finds the pieces of one element of the history, each of which is one
// item. Their spans count from the start of the element.
type Splitter func(element []byte, index int) ([]Piece, error)

// A Piece is an item that is yet to be decoded.
type Piece struct {
	Span
	Decode func(raw []byte, index int) (turn.Item, error)
}

// Whole is the span of all of some bytes.
func Whole(data []byte) Span { return Span{0, len(data)} }

// Within turns a span of a part into one of the bytes that the part lies in.
func (s Span) Within(part Span) Span { return Span{part.start + s.start, part.start + s.end} }

// An element has the hash of the body from the end of the one before to its own.
type element struct {
	Span
	sum    uint64
	pieces []Piece
}

// NewScanner returns a scanner that remembers nothing yet.
func NewScanner(split Splitter) *Scanner {
	outlines, _ := lru.New[uint64, []element](maxOutlines) // the size is valid
	return &Scanner{split, outlines}
}

var seed = maphash.MakeSeed()

// Scan decodes a body into a value, one of whose members is list, and returns the
// history. That points into body.
func (s *Scanner) Scan(conversation string, body []byte, into any, list *List) (turn.History, error) {
	key, known := s.recall(conversation, body)
	list.known = known[:unchanged(known, body)]
	err := Decode(list.cut(body), into, "")
	if len(list.known) > 0 && (err != nil || list.reads > 1) { // again, so that an error has its true position
		*list = List{}
		err = Decode(body, into, "")
	}
	if err != nil {
		return nil, err
	}
	history, end := make(turn.History, 0, len(list.elements)+16), 0
	for i := range list.elements {
		e := &list.elements[i]
		if i >= len(list.known) {
			e.sum = maphash.Bytes(seed, body[end:e.end])
			if e.pieces, err = s.split(body[e.start:e.end], i); err != nil {
				return nil, err
			}
		}
		if len(history)+len(e.pieces) > MaxItems {
			return nil, ErrTooManyItems
		}
		for _, p := range e.pieces {
			history = append(history, turn.Defer(body[e.start+p.start:e.start+p.end], i, p.Decode))
		}
		end = e.end
	}
	if max(len(history), len(list.elements)) <= maxRemembered && list.reads == 1 {
		s.outlines.Add(key, list.elements)
	}
	return history, nil
}

// recall finds the outline of a conversation's last body. Those that have no id are told apart
// by their start: the longer the body, the more of it, since a miss then costs more.
func (s *Scanner) recall(conversation string, body []byte) (key uint64, known []element) {
	key = maphash.String(seed, conversation)
	for start := 256; conversation == "" && start < len(body)/4; start *= 16 {
		key = maphash.Bytes(seed, body[:start])
	}
	known, _ = s.outlines.Get(key)
	return key, known
}

// unchanged counts the known elements that a body still starts with. Only an object
// ends for sure where it did.
func unchanged(known []element, body []byte) int {
	end := 0
	for i, e := range known {
		if e.end > len(body) || body[e.end-1] != '}' || maphash.Bytes(seed, body[end:e.end]) != e.sum {
			return i
		}
		end = e.end
	}
	return len(known)
}

// ErrTooManyItems refuses a request that is past MaxItems.
var ErrTooManyItems = turn.ErrTooLarge.Saying("The request has more than %d input items, so send less at once.", MaxItems)

// A List is the member of a body that holds the history. The elements that are
// known are cut out of the body before it is decoded, and a stand-in put there.
type List struct {
	known, elements []element
	reads           int
	// Text is set when a string stands in the list's place.
	Text *string
}

const standIn = "{}"

func (l *List) cut(body []byte) []byte {
	if len(l.known) == 0 {
		return body
	}
	return slices.Concat(body[:l.known[0].start], []byte(standIn), body[l.known[len(l.known)-1].end:])
}

// Locate turns the span of another member, as it was decoded, into its span in the body.
func (l *List) Locate(s Span) Span {
	if len(l.known) == 0 || s.start < l.known[0].start {
		return s
	}
	shift := l.known[len(l.known)-1].end - l.known[0].start - len(standIn)
	return Span{s.start + shift, s.end + shift}
}

// Size is about how much of the body the history takes up.
func (l *List) Size() int {
	switch {
	case l.Text != nil:
		return len(*l.Text)
	case len(l.elements) == 0:
		return 0
	default:
		return l.elements[len(l.elements)-1].end - l.elements[0].start
	}
}

// Shape words what the member should be.
func (*List) Shape() string { return "a string or a list of items" }

// UnmarshalJSONFrom marks the elements out.
func (l *List) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	l.elements, l.Text = make([]element, 0, len(l.known)+16), nil
	if l.reads++; d.PeekKind() == '"' {
		text, err := d.ReadToken()
		if err == nil {
			l.Text = new(text.String())
		}
		return err
	}
	return Each(d, func(i int) error {
		var at Span
		switch err := at.UnmarshalJSONFrom(d); {
		case err != nil:
			return err
		case len(l.elements) == MaxItems:
			return ErrTooManyItems
		case i == 0 && len(l.known) > 0:
			l.elements = append(l.elements, l.known...)
		default:
			l.elements = append(l.elements, element{Span: l.Locate(at)})
		}
		return nil
	})
}

// Spans are the places of a list's elements, or else of the one value that stands
// in its place.
type Spans []Span

// maxBare is how far into a list a bare string may stand for a part. No specification
// allows one at all, and a request's share of memory goes by its objects.
const maxBare = 16

// UnmarshalJSONFrom marks them out.
func (s *Spans) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	*s = Spans{}
	add := func(i int) error {
		if i == MaxItems {
			return ErrTooManyItems
		}
		if i >= maxBare && d.PeekKind() != '{' {
			return ErrWrongShape
		}
		*s = append(*s, Span{})
		return (*s)[i].UnmarshalJSONFrom(d)
	}
	if d.PeekKind() == '"' {
		return add(0)
	}
	return Each(d, add)
}

// Shape words what the member should be.
func (*Spans) Shape() string { return "a string or a list of objects" }
