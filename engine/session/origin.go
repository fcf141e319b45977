package session

import (
	"gateway/engine/continuity"
	"gateway/engine/resume"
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

// parentEdited reports whether the parent's transcript may no longer start with what
// was read of it. An edit is saved before the transcript changes.
func (c *conversation) parentEdited() bool {
	if c.parent == nil {
		return false
	}
	now := loadOrigin(c.shelf, c.parent.id)
	return now == nil || now.Session != c.parent.Session || !now.State.Extends(&c.parent.State)
}
