package responses

import (
	"hash/maphash"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/wire"
)

// A Parser remembers several times as many conversations as can have a session,
// unless they are far longer than any real one.
const (
	maxOutlines   = 64
	maxRemembered = 20_000 // items
)

// A Parser is Parse with a memory. Each request of a conversation starts with
// the bytes of the one before, and a hash confirms those ten times faster than
// a scan. It keeps offsets and a hash, never content.
type Parser struct{ outlines *lru.Cache[uint64, outline] }

// NewParser returns a parser that remembers nothing yet.
func NewParser() *Parser {
	outlines, _ := lru.New[uint64, outline](maxOutlines) // the size is valid
	return &Parser{outlines}
}

// An outline is where a body's input items lay, and the hash of the body up to
// the end of the last.
type outline struct {
	items []span
	sum   uint64
}

func (o outline) end() int { return o.items[len(o.items)-1].end }

var seed = maphash.MakeSeed()

// Parse gives the same result as the function of that name.
func (p *Parser) Parse(conversation string, body []byte) (*wire.Request, error) {
	key := maphash.String(seed, conversation)
	known, _ := p.outlines.Get(key)

	var hash maphash.Hash
	hash.SetSeed(seed)
	hashed := 0
	if len(known.items) > 0 && known.end() <= len(body) {
		hashed, _ = hash.Write(body[:known.end()])
	}
	if hashed == 0 || hash.Sum64() != known.sum {
		known = outline{}
	}
	req, items, err := parse(body, known.items)
	if err != nil && known.items != nil { // so that the error has the true position
		return Parse(body)
	}
	if latest := (outline{items: items}); len(items) > 0 && len(items) <= maxRemembered {
		if latest.end() < hashed {
			hash.Reset()
			hashed = 0
		}
		_, _ = hash.Write(body[hashed:latest.end()])
		latest.sum = hash.Sum64()
		p.outlines.Add(key, latest)
	}
	return req, err
}

// A gap is a run of known items that is left out of the scan, with a stand-in
// in its place. The zero value leaves nothing out.
type gap struct{ items []span }

const standIn = "{}"

func (g gap) cut(body []byte) []byte {
	if len(g.items) == 0 {
		return body
	}
	return slices.Concat(body[:g.items[0].start], []byte(standIn), body[g.items[len(g.items)-1].end:])
}

// restore turns a span of the cut body into those of the whole body that it
// stands for, and appends them.
func (g gap) restore(spans []span, s span) []span {
	switch {
	case len(g.items) == 0 || s.start < g.items[0].start:
		return append(spans, s)
	case s.start == g.items[0].start:
		return append(spans, g.items...)
	default:
		shift := g.items[len(g.items)-1].end - g.items[0].start - len(standIn)
		return append(spans, span{s.start + shift, s.end + shift})
	}
}
