package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// A past is what was known of a conversation before this session.
type past struct {
	record ended.Record
	// resumed is set when it had saved state, and damaged when that was of no use.
	resumed, damaged bool
	// unknown is why its record could not be read.
	unknown error
	// recorded is set once its record says that it is running here.
	recorded bool
	parent   *origin // set until a fork has been made or ruled out
}

// An origin is the conversation that a fork copies.
type origin struct {
	id string
	resume.Saved
	working bool // it was in mid-turn
}

// arrive finds out what is known of the conversation, and leaves no trace.
func (s *session) arrive() error {
	r, req := s.registry, s.job.req
	if err := s.load(); err != nil {
		return err
	}
	if !s.resumed && req.Nameless == "" {
		s.past.record, s.unknown = r.Store.Lookup(s.job.ctx, s.key)
	}
	if s.past.record.Reason == ended.Running {
		return turn.ErrConcurrent
	}
	if req.Parent != "" && s.resumable() && !s.resumed {
		s.parent = r.origin(r.Store.Key(req.Parent).ID())
	}
	s.describe(req)
	return nil
}

// origin reads a conversation as it stands, or returns nil if it cannot be forked.
func (r *Registry) origin(id string) *origin {
	saved, err := r.shelf.Load(id)
	if err != nil || !saved.State.Started() {
		return nil
	}
	return &origin{id, saved, saved.State.Phase == continuity.Holding || saved.InFlight != nil}
}

// parentEdited reports whether the parent's transcript may no longer start with what
// was read of it. An edit is saved before the transcript changes.
func (s *session) parentEdited() bool {
	now := s.registry.origin(s.parent.id)
	return now == nil || now.Session != s.parent.Session || !now.State.Extends(&s.parent.State)
}

// load reads what is saved. A conversation that was resumable stays so.
func (s *session) load() (err error) {
	s.saved, err = s.registry.shelf.Load(s.id())
	s.saved.State.Cooled()
	s.resumed, s.damaged = s.saved.State.Started(), errors.Is(err, turn.ErrStateDamaged)
	if s.resumed || s.damaged {
		s.rules, err = continuity.Resumable, nil
	}
	return err
}

// describe fills in what people see of the conversation.
func (s *session) describe(req *turn.Request) {
	about := &s.saved.About
	about.Project, about.Role = cmp.Or(req.Project(), about.Project), req.Role
	if about.Client = req.Client().Name(); req.Nameless != "" {
		about.Name, about.Passing = req.Conversation, about.Passing || !s.resumed
	}
	if req.Role != turn.Chat && req.Parent != "" {
		about.Parent = s.registry.ID(req.Parent)
	}
	if s.resumed {
		about.Title = s.registry.Home.Titles(s.id())[s.id()]
	}
	if about.Title == "" {
		about.Title = titleOf(req, s.parent != nil || req.Role != turn.Chat)
	}
	s.show(func(v *View) { v.About, v.Model, v.Resumable = *about, req.Model, s.resumable() })
}

// titleOf is the user's first message. A fork shares that with a parent that is
// in the list too, so it takes the newest.
func titleOf(req *turn.Request, newest bool) (title string) {
	for i := range req.History {
		if it, _ := req.History[i].Get(); (it.Typed() || it.Cue == turn.Asked) && !continuity.IsWord(it.Text()) {
			title = turn.Label(strings.Join(strings.Fields(fmt.Sprintf("%.400s", it.Text())), " "))
			if !newest && title != "" {
				break
			}
		}
	}
	return title
}

// lost says how the conversation lost its session, if that is why it has none.
func (s *session) lost() *turn.Failure {
	switch {
	case s.saved.State.Started():
		return nil
	case s.damaged:
		return turn.ErrStateDamaged
	case s.past.record.Reason != "":
		return s.past.record.Reason.Refusal()
	default:
		return nil
	}
}

// settleIn takes the conversation's record and workspace, which keep other
// gateways out, and then reads its state again.
func (s *session) settleIn() error {
	cli, _ := s.registry.configuration()
	err := s.takeRecord()
	if err != nil {
		return err
	}
	if s.workspace, err = cli.Claim(s.ctx, s.id()); err != nil {
		_ = s.endRecord(s.past.record)
		if errors.Is(err, grok.ErrInUse) {
			return turn.ErrConcurrent
		}
		return err
	}
	about := s.saved.About
	err = s.load()
	about.Spent = s.saved.About.Spent
	s.saved.About = about
	return err
}

// takeRecord marks the conversation as running.
func (s *session) takeRecord() error {
	if s.transient() {
		return nil
	}
	store := s.registry.Store
	take := store.Reserve
	if s.resumable() {
		take = store.Resume
	}
	switch record, err := take(s.job.ctx, s.key, s.registry.shelf.IDs); {
	case err != nil && s.resumed: // its saved state says all that a record would
		return nil
	case err != nil || record.Reason == ended.Running || record.Reason != "" && !s.resumable():
		return ended.Refusal(record.Reason, err)
	default:
		s.past.record, s.recorded = record, true
		return nil
	}
}

// endRecord replaces what takeRecord wrote. On failure that is replayed later.
func (s *session) endRecord(record ended.Record) error {
	if !s.recorded {
		return nil
	}
	return s.registry.Store.End(context.Background(), s.key, record)
}

// recover checks the state that a new process would start from against its transcript.
func (s *session) recover() {
	if s.parent != nil && s.parentEdited() {
		s.parent = s.registry.origin(s.parent.id)
	}
	switch {
	case s.saved.State.Started():
		s.job.lacks |= s.registry.shelf.Recover(s.id(), &s.saved)
	case s.parent != nil:
		s.job.lacks |= s.registry.shelf.Check(s.parent.id, &s.parent.Saved)
	}
}
