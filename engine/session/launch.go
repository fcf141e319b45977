package session

import (
	"context"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// launch replaces the session's process, if it has one, with one that has the
// job's setup.
func (s *session) launch(plan *continuity.Plan) error {
	req := s.job.req
	instructions, _, err := continuity.Instructions(req)
	if err != nil {
		return err
	}
	if req.After != "" {
		instructions = req.Instructions
	}
	tools, err := req.Tools.Get()
	if err != nil {
		return err
	}
	s.stopProcess()
	catalog := toolhost.NewCatalog(tools)
	catalog.Recalls = s.resumable() && len(tools) > 0
	spec := grok.Spec{Model: s.job.model.ID, Effort: req.Effort, Catalog: catalog, System: prompt.System(instructions, catalog), Reinstruct: plan.Reinstruct}
	spec.Sampling, spec.Search = plan.Next.Setup.Sampling, plan.Next.Setup.Search
	spec.Unreminded = catalog.Recalls && !s.registry.resumeFailed.Load()
	if plan.Move != continuity.Seed {
		if err := s.reopening(plan, req.Model, &spec); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	defer context.AfterFunc(s.job.ctx, cancel)()
	agent, err := s.workspace.Open(ctx, spec)
	if err != nil {
		return err
	}
	s.process = &process{Agent: agent}
	s.show(func(v *View) { v.Model = req.Model })
	select {
	case <-s.process.Events(): // a new process must do nothing by itself
		return turn.ErrCLINoStart
	default:
		return s.job.ctx.Err()
	}
}

// adopt takes on the plan, brings the CLI's history into line with it, and
// returns the index that the next prompt will have.
func (s *session) adopt(plan *continuity.Plan) (_ int, err error) {
	index, rewind := plan.Next.Prompts, false
	if s.resumable() && plan.Move != continuity.Seed {
		if index, rewind, err = s.process.locate(s.ctx, plan); err != nil {
			return 0, err
		}
	}
	was, session := s.saved, s.process.Session()
	s.saved = resume.Saved{
		Session: session, State: plan.Next, About: was.About, Legible: was.Legible && was.Session == session,
		Context: s.contextFor(plan), MessageAt: was.MessageAt,
	}
	if err = s.save(); err == nil && rewind {
		err = s.process.Rewind(s.ctx, index)
	}
	if err != nil {
		s.saved = was
		if was.State.Started() {
			_ = s.save() // if this fails too, the transcript is trimmed to match
		} else {
			s.shelf.Remove(s.id())
		}
		return 0, err
	}
	s.tidyFiles(plan, was)
	s.parent = nil
	return index, nil
}

// tidyFiles follows a plan that has been taken on.
func (s *session) tidyFiles(plan *continuity.Plan, was resume.Saved) {
	if plan.Move == continuity.Seed && was.State.Phase == continuity.Summarised {
		s.workspace.Erase(s.saved.Session) // the window before a compaction
	}
	if s.resumable() && !s.saved.Legible {
		s.home.KeepTitle(s.id(), s.saved.About.Title)
	}
	s.keepBookmark(s.job.req)
	if was.Context.Cleared && !plan.OnlyAdds() { // what it was before is of no use after an edit
		s.transcript().Accept()
	}
	if s.parent != nil && plan.Move == continuity.Seed {
		s.inheritPieces(plan)
	}
	s.registry.askedForks.Remove(s.offerID())
}

// reopening says which session to reopen, and how much of it counts.
func (c *conversation) reopening(plan *continuity.Plan, model string, spec *grok.Spec) error {
	from := &c.saved
	if plan.Fork {
		from, spec.CopyFrom = &c.parent.Saved, c.parent.id
	}
	spec.Resume, spec.Switching = from.Session, from.State.Setup.Model != model
	from.Cut(plan.Cut)
	if plan.Trim != nil {
		spec.Trim = &grok.Trim{Prompts: *plan.Trim, Calls: from.Cuts}
	}
	if plan.Cut != nil && !plan.Fork { // which cannot be undone, so the state goes first
		c.saved.State = plan.Next.Awaiting(c.saved.State.Setup)
		return c.save()
	}
	return nil
}
