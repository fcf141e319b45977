package session

import (
	"context"
	"errors"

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
	spec := grok.Spec{Model: s.job.model.ID, Effort: req.Effort, System: prompt.System(instructions, catalog), Reinstruct: plan.Reinstruct}
	if plan.Move != continuity.Seed {
		if err := s.reopening(plan, &spec); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	defer context.AfterFunc(s.job.ctx, cancel)()
	if s.process, err = startProcess(ctx, s.workspace, spec, catalog); err != nil {
		return err
	}
	s.show(func(v *View) { v.Model = req.Model })
	select {
	case <-s.process.Events(): // a new process must do nothing by itself
		return turn.ErrCLINoStart
	default:
		return s.job.ctx.Err()
	}
}

// reopening says which session to reopen, and how much of it counts.
func (s *session) reopening(plan *continuity.Plan, spec *grok.Spec) error {
	from := &s.saved
	if plan.Fork {
		from, spec.CopyFrom = &s.parent.Saved, s.parent.id
	}
	spec.Resume, spec.Switching = from.Session, from.State.Setup.Model != s.job.req.Model
	from.Cut(plan.Cut)
	if plan.Trim != nil {
		spec.Trim = &grok.Trim{Prompts: *plan.Trim, Calls: from.Cuts}
	}
	if plan.Cut != nil && !plan.Fork { // which cannot be undone, so the state goes first
		s.saved.State = plan.Next.Awaiting(s.saved.State.Setup)
		return s.save()
	}
	return nil
}

// adopt takes on the plan, brings the CLI's history into line with it, and
// returns the index that the next prompt will have.
func (s *session) adopt(plan *continuity.Plan) (int, error) {
	index, rewind, err := s.locate(plan)
	if err != nil {
		return 0, err
	}
	was, session := s.saved, s.process.Session()
	s.saved = resume.Saved{Session: session, State: plan.Next, About: was.About, Legible: was.Legible && was.Session == session}
	if err = s.save(); err == nil && rewind {
		err = s.process.Rewind(s.ctx, index)
	}
	if err != nil {
		if s.saved = was; was.State.Started() {
			_ = s.save() // if this fails too, the transcript is trimmed to match
		} else {
			s.registry.shelf.Remove(s.id())
		}
		return 0, err
	}
	if plan.Move == continuity.Seed && was.State.Phase == continuity.Summarised {
		s.workspace.Erase(session) // the window before a compaction
	}
	if s.resumable() && !s.saved.Legible {
		s.registry.Home.KeepTitle(s.id(), s.saved.About.Title)
	}
	s.parent = nil
	return index, nil
}

// locate asks the CLI where the next prompt goes, and whether there really is
// anything to take back first.
func (s *session) locate(plan *continuity.Plan) (index int, rewind bool, err error) {
	index = plan.Next.Prompts
	if !s.resumable() || plan.Move == continuity.Seed {
		return index, false, nil
	}
	switch held, err := s.process.Prompts(s.ctx); {
	case errors.Is(err, turn.NoRewind) && !plan.Rewind:
		return index, false, nil
	case err != nil:
		return 0, false, err
	case held < index:
		return 0, false, turn.NoTranscript
	case plan.Realign:
		return index, held > index, nil
	default:
		return held, false, nil
	}
}
