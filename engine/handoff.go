package engine

import (
	"context"
	"slices"

	"gateway/engine/control"
)

// traceOrigin takes the nearest that any account holds.
func (e *Engine) traceOrigin(_ context.Context, lineage []string) (nearest control.Origin, _ error) {
	for _, p := range e.allProviders() {
		id, setup := p.Sessions.TraceOrigin(lineage)
		if id != "" && (nearest.ID == "" || slices.Index(lineage, id) < slices.Index(lineage, nearest.ID)) {
			nearest = control.Origin{ID: id, Model: setup.Model, Effort: setup.Effort}
		}
	}
	return nearest, nil
}
