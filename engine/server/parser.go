package server

import (
	"net/http"
	"sync"

	"gateway/engine/wire/responses"
)

const (
	// itemWeight is what an input item costs, however short it is.
	itemWeight = 384
	// maxRemembered is the most items whose places are kept between requests.
	maxRemembered = 20_000
)

// A parser charges each request for what decoding it takes.
type parser struct {
	// mu guards inner. The number of items is known only after a parse, so it
	// also keeps all but one request from holding items that are not paid for.
	mu    sync.Mutex
	inner responses.Parser
}

// Parse gives a request that points into data, and adds to data's share.
func (p *parser) Parse(header http.Header, data buffer) (*responses.Request, error) {
	if err := data.share.take(decodedWeight(data.bytes)); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	req, err := p.inner.Parse(header, data.bytes)
	if err != nil {
		return nil, err
	}
	if len(req.History) > maxRemembered {
		p.inner = responses.Parser{}
	}
	return req, data.share.take(itemWeight * len(req.History))
}
