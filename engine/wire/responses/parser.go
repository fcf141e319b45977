package responses

import (
	"hash/maphash"
	"net/http"
	"slices"
	"sync"
)

// maxOutlines is several times the conversations that can be live at once.
const maxOutlines = 64

// A Parser is Parse with a memory. Each request of a conversation starts with
// the bytes of the one before, and a hash confirms those ten times faster than
// a scan. It keeps offsets and a hash, never content. The zero value is ready.
type Parser struct {
	mu       sync.Mutex // guards outlines
	outlines map[uint64]outline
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
func (p *Parser) Parse(header http.Header, body []byte) (*Request, error) {
	key := maphash.String(seed, conversationOf(header))
	p.mu.Lock()
	known := p.outlines[key]
	p.mu.Unlock()

	var hash maphash.Hash
	hash.SetSeed(seed)
	hashed := 0
	if len(known.items) > 0 && known.end() <= len(body) {
		hashed, _ = hash.Write(body[:known.end()])
	}
	if hashed == 0 || hash.Sum64() != known.sum {
		known = outline{}
	}
	req, items, err := parse(header, body, known.items)
	if err != nil && known.items != nil { // so that the error has the true position
		return Parse(header, body)
	}
	if latest := (outline{items: items}); len(items) > 0 {
		if latest.end() < hashed {
			hash.Reset()
			hashed = 0
		}
		_, _ = hash.Write(body[hashed:latest.end()])
		latest.sum = hash.Sum64()
		p.remember(key, latest)
	}
	return req, err
}

func (p *Parser) remember(key uint64, latest outline) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, exists := p.outlines[key]; p.outlines == nil || !exists && len(p.outlines) == maxOutlines {
		p.outlines = map[uint64]outline{} // each live conversation is scanned once more
	}
	p.outlines[key] = latest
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
