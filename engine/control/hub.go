package control

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"sync"
	"time"
)

// A Gateway is what the interface talks to: a Hub in its own process, or the
// Socket of one in another.
type Gateway interface {
	// Watch calls show with the status now and after every change, until ctx
	// ends or the gateway goes. Changes that come while show runs are merged.
	Watch(ctx context.Context, show func(Status)) error
	call(ctx context.Context, op string, in jsontext.Value) (jsontext.Value, error)
}

var lenient = jsontext.AllowInvalidUTF8(true) // for folder names

// Call asks a gateway for the operation. Its error is fit to show.
func (op Op[In, Out]) Call(ctx context.Context, g Gateway, in In) (out Out, err error) {
	raw, err := json.Marshal(in, lenient)
	if err == nil {
		raw, err = g.call(ctx, op.name, raw)
	}
	if err == nil {
		err = json.Unmarshal(raw, &out)
	}
	return out, err
}

// Handle makes a hub answer the operation. All calls must come before it is used.
func (op Op[In, Out]) Handle(h *Hub, handle func(context.Context, In) (Out, error)) {
	h.handlers[op.name] = func(ctx context.Context, raw jsontext.Value) (jsontext.Value, error) {
		var in In
		if err := json.Unmarshal(raw, &in); err != nil {
			return nil, err
		}
		out, err := handle(ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out, lenient)
	}
}

// A Hub answers operations and pushes the status to its watchers.
type Hub struct {
	status   func() Status
	handlers map[string]func(context.Context, jsontext.Value) (jsontext.Value, error)

	mu      sync.Mutex    // guards changed
	changed chan struct{} // closed by the next change; nil while nobody waits
}

// NewHub returns a hub that gets the status from a function.
func NewHub(status func() Status) *Hub {
	return &Hub{status: status, handlers: map[string]func(context.Context, jsontext.Value) (jsontext.Value, error){}}
}

// Changed wakes the watchers. It never waits for one.
func (h *Hub) Changed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
}

// redrawEvery keeps a fast tool loop from redrawing on every step.
const redrawEvery = 50 * time.Millisecond

// Watch implements Gateway.
func (h *Hub) Watch(ctx context.Context, show func(Status)) error {
	for {
		h.mu.Lock()
		if h.changed == nil {
			h.changed = make(chan struct{})
		}
		changed := h.changed
		h.mu.Unlock()

		rested := time.After(redrawEvery)
		show(h.status())
		select {
		case <-changed:
			<-rested
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (h *Hub) call(ctx context.Context, op string, in jsontext.Value) (jsontext.Value, error) {
	handle := h.handlers[op]
	if handle == nil {
		return nil, fmt.Errorf("the running gateway cannot do %q; restart it if it is an older release", op)
	}
	return handle(ctx, in)
}
