package live

import (
	"context"
	"errors"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/prompt"
	"gateway/engine/telemetry"
	"gateway/engine/toolhost"
	"gateway/engine/turn"
)

// plan decides a job's move and checks that the model can take what it adds.
// It changes nothing.
func (s *session) plan(j *job) (*continuity.Plan, error) {
	plan, err := continuity.Decide(s.rules, &s.saved.State, j.req)
	if err == nil {
		s.parent = nil // messages alone need no copy
	} else if s.parent != nil && turn.AsFailure(err, turn.InvalidRequest).Reason == turn.SessionMissing {
		parent := s.parent.saved
		plan, err = continuity.Fork(&parent.State, parent.State.Phase == continuity.Holding || parent.InFlight != nil, j.req)
	}
	if err != nil {
		return nil, err
	}
	items, err := prompt.Admit(plan.Items(), j.req, j.model)
	for i, it := range items {
		plan.Tell[i].Item = it
	}
	return plan, err
}

// serve starts on the current job.
func (s *session) serve() *ending {
	plan, err := s.plan(s.job)
	switch {
	case err != nil:
		return s.turnAway(err)
	case s.job.ctx.Err() != nil:
		return s.turnAway(turn.Refuse(turn.Interrupted))
	case plan.Move == continuity.Acknowledge:
		s.job.reply.Finish(turn.StopEndTurn, nil)
		return s.turnAway(nil)
	case plan.Move == continuity.Deliver:
		return s.deliver(plan)
	default:
		return s.startTurn(plan)
	}
}

// turnAway ends a job that has not touched the session.
func (s *session) turnAway(err error) *ending {
	if s.agent == nil {
		return &ending{reason: turn.Parked, outcome: telemetry.Closed, answer: err, answered: true}
	}
	j := s.job
	s.job = nil
	<-s.busy
	j.done <- err
	return nil
}

// startTurn carries out a Seed or a Prompt.
func (s *session) startTurn(plan *continuity.Plan) *ending {
	was := s.saved.State
	// A process that stopped in mid-turn may have left a prompt that never counted.
	cut := plan.Move != continuity.Seed &&
		(plan.Next.Prompts < was.Prompts || s.parent != nil || plan.Cut != nil || plan.Launch && was.Phase == continuity.Unfinished)
	if err := s.canMove(plan, cut); err != nil {
		return s.turnAway(err)
	}
	s.enter(Thinking)
	if s.prompt != nil && !s.cancelPrompt() {
		return s.died()
	}
	if plan.Launch {
		if err := s.launch(plan); err != nil {
			return s.failedToStart(err)
		}
	}
	index, err := s.settle(plan, cut)
	if err != nil {
		return s.failedToStart(err)
	}
	if s.prompted == 0 {
		s.record(telemetry.Spawned, "")
	} else {
		s.record(telemetry.Continued, "")
	}
	s.stalls = 0
	return s.send(index, s.compose(plan))
}

// canMove refuses, as live mode would, a move that the running CLI has no
// method for.
func (s *session) canMove(plan *continuity.Plan, cut bool) error {
	if plan.Cut != nil && s.parent == nil && !s.workspace.Written(s.saved.Session)[plan.Cut.Call] {
		return continuity.ErrNoWayBack
	}
	if s.agent == nil || plan.Move == continuity.Seed {
		return nil
	}
	if plan.Launch && !s.agent.CanResume() {
		return turn.Refuse(turn.FingerprintChanged)
	}
	if cut {
		if _, err := s.agent.Prompts(s.ctx); errors.Is(err, grok.ErrUnsupported) {
			return turn.Refuse(turn.PrefixDiverged)
		}
	}
	return nil
}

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

// settle adopts the plan, brings the CLI's history into line with it, and
// returns the index that the next prompt will have.
func (s *session) settle(plan *continuity.Plan, cut bool) (int, error) {
	index, was := plan.Next.Prompts, s.saved
	if s.resumable() && plan.Move != continuity.Seed {
		held, err := s.agent.Prompts(s.ctx)
		switch {
		case errors.Is(err, grok.ErrUnsupported) && !cut:
		case err != nil:
			return 0, err
		case held < index:
			return 0, grok.ErrNoTranscript
		case !cut:
			index = held
		default:
			cut = held > index
		}
	}
	s.saved = saved{Session: s.agent.Session(), State: plan.Next}
	err := s.save()
	if err == nil && cut {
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

// compose lays out a prompt: our notes first, then what the caller added.
func (s *session) compose(plan *continuity.Plan) []turn.Item {
	var notes []turn.Item
	if plan.Move == continuity.Seed {
		notes = prompt.Opening(s.job.req.Lessons)
	}
	if len(plan.Announce) > 0 {
		entries := slices.DeleteFunc(slices.Clone(s.host.Entries), func(e toolhost.Entry) bool {
			return !slices.Contains(plan.Announce, e.ToolName)
		})
		notes = append(notes, prompt.Note(prompt.NewTools(entries)))
	}
	if s.job.req.Purpose == turn.Compaction && plan.Next.Shortened() {
		notes = append(notes, prompt.Note(prompt.ShedForSpace))
	}
	items := plan.Items()
	if len(items) == 0 {
		notes = append(notes, prompt.Note(prompt.CarryOn))
	} else if items[0].Kind == turn.Output {
		notes = append(notes, prompt.Note(prompt.LateResults))
	}
	return append(notes, items...)
}

// An openPrompt is a session/prompt that has not returned.
type openPrompt struct {
	index int
	// answered is set once the model has responded under it, and waiting while
	// the model has yet to respond to the latest thing that it was sent.
	answered, waiting bool
	denied            bool
}

func (s *session) send(index int, items []turn.Item) *ending {
	s.prompt = &openPrompt{index: index, waiting: true}
	s.prompted++
	if s.agent.Prompt(prompt.Message(append(items, prompt.Choice(s.job.req.Choice, s.host.Catalog)...)), s.job.req.Schema) != nil {
		return s.died()
	}
	return nil
}

// carryOn sends one of our own short prompts, after the CLI has cut a turn off.
func (s *session) carryOn(note string) *ending {
	s.job.reply.Break()
	return s.send(s.saved.State.Prompts, []turn.Item{prompt.Note(note)})
}
