package session

import (
	"context"
	"errors"

	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// claim takes the conversation's record and workspace, which keep other gateways out,
// and then reads its state again.
func (c *conversation) claim(ctx context.Context, cli grok.CLI) error {
	err := c.takeRecord(ctx)
	if err != nil {
		return err
	}
	if c.workspace, err = cli.Claim(ctx, c.id()); err != nil {
		_ = c.endRecord(c.record)
		if errors.Is(err, grok.ErrInUse) {
			return turn.ErrConcurrent
		}
		return err
	}
	about := c.saved.About
	err = c.load()
	about.Spent = c.saved.About.Spent
	c.saved.About = about
	return err
}

// takeRecord marks the conversation as running.
func (c *conversation) takeRecord(ctx context.Context) error {
	if c.transient() {
		return nil
	}
	switch record, err := c.store.Reserve(ctx, c.key, c.resumable(), c.shelf.IDs); {
	case err != nil && c.resumed: // its saved state says all that a record would
		return nil
	case err != nil || record.Reason == ended.Running || record.Reason != "" && !c.resumable():
		return ended.Refusal(record.Reason, err)
	default:
		c.record, c.recorded = record, true
		return nil
	}
}

// endRecord replaces what takeRecord wrote. On failure that is replayed later.
func (c *conversation) endRecord(record ended.Record) error {
	if !c.recorded {
		return nil
	}
	return c.store.End(context.Background(), c.key, record)
}

// release gives up what claim took. A conversation that has cost nothing is left as it
// was found. The error is that of writing its record.
func (c *conversation) release(end *ending, spent, endedByUser bool) error {
	record, state := c.record, &c.saved.State
	if spent || end.fate == discarded && c.resumed {
		record = ended.Record{Reason: end.why.Reason, Resumable: c.resumable(), Carried: state.Carried}
	}
	// The user's End counts even if the session was already closing by itself.
	if endedByUser && state.Started() && c.resumable() {
		state.Stopped, record.Carried = true, state.Message
		_ = c.save() // the request in hand is refused all the same
	}
	if end.fate == discarded || c.sideQuestion() || !spent && !c.resumed && !c.damaged {
		c.shelf.Remove(c.id())
	}
	if c.shelf.Has(c.id()) {
		c.workspace.Release()
	} else {
		c.workspace.Discard()
	}
	return c.endRecord(record)
}
