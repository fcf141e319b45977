package engine

import (
	"cmp"
	"context"
)

// traceOrigin asks every account, since the fork may name any one's model.
func (e *Engine) traceOrigin(_ context.Context, lineage []string) (origin string, _ error) {
	for _, p := range e.allProviders() {
		origin = cmp.Or(origin, p.Sessions.TraceOrigin(lineage))
	}
	return origin, nil
}
