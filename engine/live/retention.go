package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// Forget deletes the resumable conversation with an id, or all of them if the
// id is empty, together with the transcripts. It returns how many went.
func (r *Registry) Forget(ctx context.Context, id string) (int, error) {
	chosen := func(candidate string) bool { return id == "" || short(candidate) == id }
	forgotten := slices.DeleteFunc(r.shelf.ids(), func(candidate string) bool { return !chosen(candidate) })
	_, _ = r.stopAll(func(s *session) *ending {
		if !s.view.Resumable || !chosen(s.view.ID) {
			return nil
		}
		s.endRequested.Store(true)
		return &ending{reason: turn.Parked, outcome: telemetry.Closed, final: true}
	})
	busy, err := r.sweep(ctx, forgotten, chosen)
	busy = slices.DeleteFunc(busy, func(candidate string) bool { return !slices.Contains(forgotten, candidate) })
	if err == nil && len(busy) > 0 {
		for i := range busy {
			busy[i] = short(busy[i])
		}
		err = fmt.Errorf("in use by a running gateway, so end it there first: %s", strings.Join(busy, ", "))
	}
	return len(forgotten) - len(busy), err
}

// ForgetParked is Forget for every conversation that has no session.
func (r *Registry) ForgetParked(ctx context.Context) (forgotten int, err error) {
	_, err = r.sweep(ctx, r.shelf.ids(), func(id string) bool {
		if slices.ContainsFunc(r.Views(), func(v View) bool { return v.ID == short(id) }) {
			return false
		}
		forgotten++
		return true
	})
	return forgotten, err
}

// Sweep removes what dead gateways left behind, and resumable conversations
// that have gone unused for the length of the retention.
func (r *Registry) Sweep(ctx context.Context) error {
	_, err := r.sweep(ctx, slices.DeleteFunc(r.shelf.ids(), func(id string) bool { return !r.shelf.expired(id) }), r.shelf.expired)
	return err
}

func (r *Registry) sweep(ctx context.Context, ids []string, drop func(id string) bool) (busy []string, err error) {
	cli, _ := r.configuration()
	defer r.Changed()
	return cli.Sweep(ctx, ids, func(id string) (keep bool) {
		if r.shelf.has(id) && drop(id) {
			r.shelf.remove(id)
		}
		return r.shelf.has(id)
	})
}
