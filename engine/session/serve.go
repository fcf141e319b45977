package session

import (
	"cmp"
	"errors"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/prompt"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// take starts on a job. A session with no slot first checks that it could serve
// the job, so that a refusal costs nobody theirs.
func (s *session) take(j *job) *ending {
	s.job, j.carried = j, s.record.Carried
	s.notePrivacy(j.req)
	if s.saved.State.Started() {
		j.carried = s.saved.State.Carried
	}
	// A CLI that cannot write fails in ways that look like damage, and may do some.
	if s.resumable() && s.home.NearlyFull() {
		return s.endRequest(outcome{failure: turn.ErrDiskFull})
	}
	if s.state.hasSlot() {
		return s.serve()
	}
	_, err := s.plan()
	if err == nil && s.recordErr != nil {
		err = ended.Refusal("", s.recordErr)
	}
	if cli, _ := s.registry.configuration(); err == nil {
		_, err = cli.Find()
	}
	if err == nil {
		err = s.takeSlot()
	}
	if err == nil && s.workspace == nil {
		cli, _ := s.registry.configuration() // as it is after the wait
		err = s.claim(s.ctx, cli)
	}
	if err != nil {
		return s.endRequest(outcome{failure: err})
	}
	j.lacks |= s.recover()
	return s.serve()
}

// serve plans the job and carries the plan out. Where the CLI turns out to lack
// what that needs, it plans again.
func (s *session) serve() *ending {
	plan, err := s.plan()
	switch {
	case err != nil:
		return s.endRequest(outcome{failure: err})
	case s.job.ctx.Err() != nil:
		return s.endRequest(outcome{failure: turn.ErrInterrupted})
	case plan.Move == continuity.Acknowledge:
		return s.endRequest(outcome{stop: turn.StopEndTurn})
	}
	s.enter(thinking)
	if s.ctx.Err() != nil { // it was closed for being idle, just as the job came
		return s.endRequest(outcome{failure: errGone})
	}
	err = s.carryOut(plan)
	if lack, ok := errors.AsType[turn.Lack](err); ok && s.job.lacks&lack != lack {
		s.job.lacks |= lack
		if lack == turn.NoResume {
			s.registry.resumeFailed.Store(true)
		}
		return s.serve()
	}
	switch {
	case errors.Is(err, errPlanAgain):
		return s.serve()
	case errors.Is(err, turn.ErrCompactFirst):
		return s.endRequest(outcome{failure: err})
	case err != nil:
		return s.failedToStart(err)
	default:
		return nil
	}
}

func (s *session) carryOut(plan *continuity.Plan) error {
	s.noteMessage(plan)
	if err := s.makeRoom(plan); err != nil {
		return err
	}
	s.job.miss = cmp.Or(s.likelyMiss(plan, s.job.req.Purpose), s.job.miss)
	if plan.Move == continuity.Deliver {
		return s.deliver(plan)
	}
	return s.startTurn(plan)
}

var errPlanAgain = errors.New("the plan rests on what may have changed")

// plan decides the job's move, and checks that the model can take what it adds.
func (s *session) plan() (*continuity.Plan, error) {
	req := s.job.req
	_, settings := s.registry.configuration()
	// The user can take a strict conversation that is stuck into resumable mode.
	if !s.resumable() && settings.Rules == continuity.Resumable && (req.Purpose == turn.Compaction || continuity.SaysCarryOver(req)) {
		s.rules = continuity.Resumable
		s.show(func(v *View) { v.Resumable = true })
	}
	s.checkBudget(settings.PercentLimit)
	plan, err := continuity.Decide(s.situation(settings), req)
	if err != nil {
		return nil, s.offer(err)
	}
	items, err := prompt.Prepare(plan.Items(), req, s.job.model, s.resumable())
	plan.Retell(items)
	return plan, cmp.Or(err, grok.CheckSchemas(req, plan.Launch))
}

func (s *session) situation(settings Settings) continuity.Situation {
	j, record := s.job, s.record
	situation := continuity.Situation{
		Rules: s.rules, State: &s.saved.State, Ended: s.lost(), Lacks: j.lacks | settings.Lacks, StepLimit: settings.StepLimit,
		Free: settings.CarryOverTokens, Window: j.model.ContextWindow, Last: j.carried,
		Granted:       s.registry.offers.granted(s.grantKeys()...),
		EndedStrictly: record.Reason != "" && !record.Resumable && !s.damaged && !s.saved.State.Started(),
	}
	situation.PercentLimit, situation.Crowded = settings.PercentLimit, s.saved.Context.Asked > 0
	situation.Repeated = j.req.Nameless != "" && !s.saved.State.Started() && s.registry.carriedEarlier(j.req)
	if !paysDouble(j.model) {
		situation.Window = min(situation.Window, quotingWindow)
	}
	situation.Shown, _ = s.registry.stops.Get(j.req.Conversation)
	if s.process != nil && !s.process.CanResume() {
		situation.Lacks |= turn.NoResume
	}
	if s.parent != nil && !situation.EndedStrictly {
		situation.Parent, situation.ParentWorking = &s.parent.State, s.parent.working
	}
	return situation
}

// failedToStart deals with a job whose plan could not be carried out.
func (s *session) failedToStart(err error) *ending {
	if end, ok := errors.AsType[*ending](err); ok {
		return end
	}
	switch lack, lacking := errors.AsType[turn.Lack](err); {
	case s.ctx.Err() != nil:
		return s.stopped()
	case s.job.ctx.Err() != nil:
		return &ending{why: turn.ErrInterrupted}
	case s.process != nil && s.saved.State.Phase == continuity.Holding: // its calls are still held
		return s.endRequest(outcome{failure: err})
	case lacking:
		err = lack.Refusal()
	}
	return failing(turn.AsFailure(err, turn.ErrCLINoStart))
}
