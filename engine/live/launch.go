package live

import (
	"context"
	"errors"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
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
	tools, err := req.Tools.Get()
	if err != nil {
		return err
	}
	s.stopAgent()
	catalog := toolhost.NewCatalog(tools)
	if s.host, err = toolhost.Start(catalog); err != nil {
		return err
	}
	spec := grok.Spec{
		Model: s.job.model.ID, Effort: req.Effort, Host: s.host,
		System: prompt.System(instructions, catalog), Reinstruct: plan.Reinstruct,
	}
	if plan.Move != continuity.Seed {
		if err := s.reopening(plan, &spec); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	defer context.AfterFunc(s.job.ctx, cancel)()
	if s.agent, err = s.workspace.Open(ctx, spec); err != nil {
		return err
	}
	s.show(func(v *View) { v.Model = req.Model })
	return s.expectSilence()
}

// reopening says which session to reopen, and how much of it counts.
func (s *session) reopening(plan *continuity.Plan, spec *grok.Spec) error {
	from := &s.saved
	if s.parent != nil {
		from, spec.CopyFrom = &s.parent.saved, s.parent.id
	}
	spec.Resume, spec.Switching = from.Session, from.State.Setup.Model != s.job.req.Model
	if plan.Cut != nil {
		from.Cuts = append(from.Cuts, plan.Cut.Call)
	}
	switch {
	case s.parent != nil:
		spec.Trim = &grok.Trim{Prompts: plan.Next.Prompts, Calls: from.Cuts}
	case plan.Cut != nil: // which cannot be undone, so the state goes first
		s.saved.State = plan.Next.Awaiting(s.saved.State.Setup)
		spec.Trim = &grok.Trim{Prompts: plan.Next.Prompts, Calls: from.Cuts}
		return s.save()
	case from.State.Phase == continuity.Unfinished:
		spec.Trim = &grok.Trim{Prompts: from.State.Prompts, Calls: from.Cuts}
	}
	return nil
}

// expectSilence checks that a new process has done nothing by itself.
func (s *session) expectSilence() error {
	select {
	case <-s.agent.Events():
		return turn.Fail(turn.CLIFailed)
	default:
		return s.job.ctx.Err()
	}
}

// adopt takes on the plan, brings the CLI's history into line with it, and
// returns the index that the next prompt will have.
func (s *session) adopt(plan *continuity.Plan, rewind bool) (int, error) {
	index, rewind, err := s.locate(plan, rewind)
	if err != nil {
		return 0, err
	}
	was := s.saved
	s.saved = saved{Session: s.agent.Session(), State: plan.Next}
	err = s.save()
	if err == nil && rewind {
		if err = s.agent.Rewind(s.ctx, index); errors.Is(err, grok.ErrUnsupported) && s.parent == nil {
			s.saved = was
			err = errors.Join(turn.Refuse(turn.PrefixDiverged), s.save())
		}
	}
	if err == nil && plan.Move == continuity.Seed && was.State.Started() {
		s.workspace.Erase(s.saved.Session) // the window before a compaction
	}
	s.parent = nil
	return index, err
}

// locate asks the CLI where the next prompt goes, and whether there really is
// anything to take back first.
func (s *session) locate(plan *continuity.Plan, mayRewind bool) (index int, rewind bool, err error) {
	index = plan.Next.Prompts
	if !s.resumable() || plan.Move == continuity.Seed {
		return index, mayRewind, nil
	}
	switch held, err := s.agent.Prompts(s.ctx); {
	case errors.Is(err, grok.ErrUnsupported) && !mayRewind:
		return index, false, nil
	case err != nil:
		return 0, false, err
	case held < index:
		return 0, false, grok.ErrNoTranscript
	case mayRewind:
		return index, held > index, nil
	default:
		return held, false, nil
	}
}
