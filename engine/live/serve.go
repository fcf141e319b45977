package live

import (
	"errors"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// plan decides a job's move and checks that the model can take what it adds.
// All that it changes is to let go of a parent that is not needed.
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
	rewind := s.mayRewind(plan)
	if err := s.canMove(plan, rewind); err != nil {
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
	index, err := s.adopt(plan, rewind)
	if err != nil {
		return s.failedToStart(err)
	}
	if s.prompted == 0 {
		s.record(telemetry.Spawned, "")
	} else {
		s.record(telemetry.Continued, "")
	}
	s.stalls, s.denials = 0, 0
	return s.send(index, s.compose(plan))
}

// mayRewind reports whether the CLI's history may hold prompts that the plan
// does not count.
func (s *session) mayRewind(plan *continuity.Plan) bool {
	was := s.saved.State
	edited := plan.Next.Prompts < was.Prompts || plan.Cut != nil
	stoppedInMidTurn := plan.Launch && was.Phase == continuity.Unfinished
	forked := s.parent != nil
	return plan.Move != continuity.Seed && (edited || stoppedInMidTurn || forked)
}

// canMove refuses, as live mode would, a move that the running CLI has no
// method for.
func (s *session) canMove(plan *continuity.Plan, rewind bool) error {
	if plan.Cut != nil && s.parent == nil && !s.workspace.Written(s.saved.Session)[plan.Cut.Call] {
		return continuity.ErrNoWayBack
	}
	if s.agent == nil || plan.Move == continuity.Seed {
		return nil
	}
	if plan.Launch && !s.agent.CanResume() {
		return turn.Refuse(turn.FingerprintChanged)
	}
	if rewind {
		if _, err := s.agent.Prompts(s.ctx); errors.Is(err, grok.ErrUnsupported) {
			return turn.Refuse(turn.PrefixDiverged)
		}
	}
	return nil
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
	// meant are the tools that the denied calls named wrongly.
	meant []string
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
	if s.goingNowhere() {
		return s.fail(turn.Fail(turn.NoProgress))
	}
	s.job.reply.Break()
	return s.send(s.saved.State.Prompts, []turn.Item{prompt.Note(note)})
}
