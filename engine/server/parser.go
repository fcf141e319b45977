package server

import "gateway/engine/wire"

// itemWeight is what an input item costs, however short it is.
const itemWeight = 384

// parse gives a request that points into data, and charges data's share for what
// decoding it takes.
func (s *Server) parse(c call, data buffer) (*wire.Request, error) {
	if err := data.share.take(decodedWeight(data.bytes)); err != nil {
		return nil, err
	}
	// The number of items is known only after a parse. The lock keeps all but one
	// request from holding items that are not paid for.
	s.parsing.Lock()
	defer s.parsing.Unlock()
	req, err := c.dialect.Parse(c.format, c.r.Header, data.bytes)
	if err != nil {
		return nil, err
	}
	req.Bytes, req.Terse = len(data.bytes), c.dialect.Matches != nil
	weight := itemWeight * len(req.History)
	if req.Repeat != nil && !req.Terse { // the encoder keeps a copy, and writes it twice
		weight += 3 * min(req.Bytes, wire.MaxEcho)
	}
	return req, data.share.take(weight)
}
