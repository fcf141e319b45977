package messages

import (
	"fmt"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Counter answers /v1/messages/count_tokens with an estimate, and no model call.
type Counter struct{ Format }

// Parse reads a request as one for no output, and decodes all of it. With no answer
// to change, a member that we cannot honour does no harm.
func (c Counter) Parse(_ string, body []byte) (*wire.Request, error) {
	req, err := c.Format.Parse("", body)
	if err == nil {
		req.Stream, req.DryRun, req.Unhonoured = false, true, nil
		_, err = req.Tokens()
	}
	return req, err
}

// Encoder gives the estimate.
func (Counter) Encoder(req *wire.Request) wire.Encoder {
	tokens, _ := req.Tokens() // Parse has found any error
	return count(tokens)
}

type count int

func (count) Add(turn.Event) {}
func (count) Heartbeat()     {}
func (c count) Take() []byte { return fmt.Appendf(nil, `{"input_tokens":%d}`, c) }
