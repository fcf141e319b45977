package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// Forget deletes the resumable conversation with an id, or all of them if the
// id is empty, together with the transcripts. It returns how many went.
func (r *Registry) Forget(ctx context.Context, id string) (int, error) {
	chosen := func(candidate string) bool { return id == "" || short(candidate) == id }
	forgotten := slices.DeleteFunc(r.shelf.IDs(), func(candidate string) bool { return !chosen(candidate) })
	_, _ = r.stopAll(func(s *session) *ending {
		if !s.view.Resumable || !chosen(s.view.ID) {
			return nil
		}
		s.endedByUser.Store(true)
		return &ending{why: turn.ErrForgotten, fate: discarded}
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

// ForgetSaved is Forget for every conversation that has no session.
func (r *Registry) ForgetSaved(ctx context.Context) (forgotten int, err error) {
	_, err = r.sweep(ctx, r.shelf.IDs(), func(id string) bool {
		if among(r.Views())(id) {
			return false
		}
		forgotten++
		return true
	})
	return forgotten, err
}

// Sweep removes what dead gateways left behind, and resumable conversations that have
// gone unused for too long. It notes the keys of the rest.
func (r *Registry) Sweep(ctx context.Context) error {
	r.shelf.SweepTemps()
	saved := r.shelf.List(among(r.Views()))
	lives, older := map[string]time.Duration{}, olderNameless(saved)
	for _, e := range slices.Backward(saved) {
		switch {
		case e.Private:
			lives[e.ID] = min(time.Since(r.opened), namelessLife)
		case older[e.ID]:
			lives[e.ID] = namelessLife
		}
		if e.Name != "" && !r.index.has(e.Name) {
			r.index.put(e.Name, e.Keys)
		}
	}
	expired := func(id string) bool { return r.shelf.UnusedFor(id, cmp.Or(lives[id], ended.Retention)) }
	_, err := r.sweep(ctx, slices.DeleteFunc(r.shelf.IDs(), func(id string) bool { return !expired(id) }), expired)
	return err
}

// forgetPrivate deletes the conversations that asked not to be stored.
func (r *Registry) forgetPrivate() {
	r.mu.Lock()
	private := r.private
	r.mu.Unlock()
	if len(private) > 0 { // what this fails to delete goes at the next start
		_, _ = r.sweep(context.Background(), slices.Collect(maps.Keys(private)), func(id string) bool { return private[id] })
	}
}

func (r *Registry) sweep(ctx context.Context, ids []string, drop func(id string) bool) (busy []string, err error) {
	cli, _ := r.configuration()
	defer r.Changed()
	// The records keep a tool that is still running from bringing the conversation back.
	dropped := map[string][16]byte{}
	busy, err = cli.Sweep(ctx, ids, func(id string) (keep bool) {
		if r.shelf.Has(id) && drop(id) {
			saved, _ := r.shelf.Load(id) // a damaged one goes too
			dropped[id] = saved.State.Message
			r.shelf.Remove(id)
			r.index.remove(saved.About.Name)
		}
		return r.shelf.Has(id)
	})
	if len(dropped) > 0 {
		_ = r.Store.Forgotten(ctx, dropped) // a store that cannot be written lets no conversation start
	}
	return busy, err
}
