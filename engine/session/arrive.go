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
	parent  *origin // set until a fork has been made or ruled out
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
	if id := r.Store.Key(req.Parent).ID(); req.Parent != "" && s.resumable() && !s.resumed {
		if saved, err := r.shelf.Load(id); err == nil && saved.State.Started() {
			s.parent = &origin{id, saved, saved.State.Phase == continuity.Holding || saved.InFlight != nil}
		}
	}
	s.describe(req)
	return nil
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
		about.Parent = short(s.registry.Store.Key(req.Parent).ID())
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
	r := s.registry
	cli, _ := r.configuration()
	take := r.Store.Reserve
	if s.resumable() {
		take = r.Store.Resume
	}
	record, err := take(s.job.ctx, s.key)
	if err != nil || record.Reason == ended.Running || record.Reason != "" && !s.resumable() {
		return ended.Refusal(record.Reason, err)
	}
	s.past.record = record
	if s.workspace, err = cli.Claim(s.ctx, s.id()); err != nil {
		_ = r.Store.End(context.Background(), s.key, record) // replayed later on failure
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

// recover checks the state that a new process would start from against its transcript.
func (s *session) recover() {
	switch {
	case s.saved.State.Started():
		s.job.lacks |= s.registry.shelf.Recover(s.id(), &s.saved)
	case s.parent != nil:
		s.job.lacks |= s.registry.shelf.Check(s.parent.id, &s.parent.Saved)
	}
}
