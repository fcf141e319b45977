package session

import (
	"gateway/engine/continuity"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// An origin is the conversation that a fork copies.
type origin struct {
	id string
	resume.Saved
	working bool // it was in mid-turn
}

// loadOrigin reads a conversation as it stands, or returns nil if it cannot be forked.
func loadOrigin(shelf *resume.Shelf, id string) *origin {
	saved, err := shelf.Load(id)
	if err != nil || !saved.State.Started() {
		return nil
	}
	return &origin{id, saved, saved.State.Phase == continuity.Holding || saved.InFlight != nil}
}

// TraceOrigin takes a client's ids for a conversation and its ancestors, nearest first.
// It returns the first that can be forked, or "", and has forks of the conversation copy that.
func (r *Registry) TraceOrigin(lineage []string) (string, continuity.Setup) {
	for _, ancestor := range lineage {
		if found := loadOrigin(r.shelf, r.Store.Key(ancestor).ID()); found != nil {
			r.offers.origins.Add(r.forkKey(lineage[0]), found.id)
			return ancestor, found.State.Setup
		}
	}
	return "", continuity.Setup{}
}

// adoptOrigin gives a fork whose parent ran on another provider the origin that was traced for it.
func (s *session) adoptOrigin(req *turn.Request) {
	if id, traced := s.registry.offers.origins.Peek(s.registry.forkKey(req.Parent)); traced && s.parent == nil && s.resumable() && !s.resumed {
		s.parent = loadOrigin(s.shelf, id)
	}
}

// parentEdited reports whether the parent's transcript may no longer start with what
// was read of it. An edit is saved before the transcript changes.
func (c *conversation) parentEdited() bool {
	if c.parent == nil {
		return false
	}
	now := loadOrigin(c.shelf, c.parent.id)
	return now == nil || now.Session != c.parent.Session || !now.State.Extends(&c.parent.State)
}
