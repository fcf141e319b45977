package session

import (
	"errors"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/turn"
)

// longRun is how many model calls one message takes before the user hears of it.
const longRun = 75

// An outcome is how a request ends: with a reply, unless it has a failure.
type outcome struct {
	// phase is where the model's work leaves the conversation. It is New if the model
	// never heard of the request.
	phase   continuity.Phase
	stop    turn.Stop
	calls   []turn.Item
	failure error
	// logged is set when the closing of the session has put the failure in the log.
	logged bool
}

// cutShort is the outcome of a reply that failed, which leaves the session ready for a retry.
func cutShort(f *turn.Failure) outcome { return outcome{phase: continuity.Unfinished, failure: f} }

// endRequest is the one way in which a request ends. The caller is told last, since it
// may be back at once. Where the session must close first, this returns that ending, and
// close calls it again.
func (s *session) endRequest(o outcome) *ending {
	j := s.job
	if !s.closed {
		if end := s.prepareForNext(o); end != nil {
			return end
		}
	}
	s.registry.noteStop(j.req, o.failure)
	if f := turn.AsFailure(o.failure, nil); f != nil && !o.logged && j.ctx.Err() == nil {
		s.registry.record(s.event().Failing(f))
	}
	if o.failure == nil {
		j.reply.Finish(o.stop, j.usage, o.calls...)
	}
	s.job = nil
	j.done <- o.failure
	return nil
}

// prepareForNext makes the session ready for another request, or says why it must close.
func (s *session) prepareForNext(o outcome) *ending {
	switch stopped := s.ctx.Err() != nil; {
	case o.phase != continuity.New:
		if err := s.keepReply(o); err != nil {
			return failing(err)
		}
	case stopped && o.failure != nil && !errors.Is(o.failure, errGone):
		return s.stopped()
	case stopped:
		return &ending{why: s.stopped().why, fate: s.stopped().fate, request: &o}
	case s.process == nil && s.state != asleep: // it was started for this request alone
		return &ending{why: turn.ErrClosedIdle, request: &o}
	}
	switch {
	case s.state != thinking:
	case s.saved.State.Phase == continuity.Holding:
		s.enter(waitingForTool)
	default:
		s.enter(idle)
	}
	return nil
}

// keepReply adds the model's work to the conversation, and saves that.
func (s *session) keepReply(o outcome) error {
	j, state := s.job, &s.saved.State
	if o.failure == nil {
		j.reply.Break()
	}
	cliCall, modelCalls, before := "", j.modelCalls, state.Calls
	if len(o.calls) > 0 {
		cliCall, modelCalls, s.saved.Held = s.process.batch.reported()[0].id, max(modelCalls, 1), s.process.batch.ids()
	}
	state.Calls += modelCalls
	items := s.addReply(o, cliCall)
	if before < longRun && state.Calls >= longRun {
		s.registry.RunningLong(s.view, state.Calls)
	}
	if o.failure == nil {
		s.nameReply(items)
	}
	if f := turn.AsFailure(o.failure, nil); j.req.Purpose == turn.Compaction && f != nil && f.Passing() {
		s.saved.Context.Asked = 0 // the client can compact, and another try may well work
	}
	if s.resumable() && !s.saved.Legible {
		s.saved.Legible = s.home.HasHistory(s.id(), s.saved.Session)
	}
	if o.phase == continuity.Holding {
		return s.saveStep()
	}
	return s.save()
}

// addReply gives the state the reply as the caller gets it, and returns how many items that is.
func (s *session) addReply(o outcome, cliCall string) int {
	j, state := s.job, &s.saved.State
	reply, stopped := slices.Concat(j.reply.Items(), o.calls), false
	if o.phase == continuity.Idle && s.resumable() {
		reply, stopped = turn.UpToStop(reply, j.req.Stops)
	}
	reply = j.req.Echo.Of(reply)
	state.Replied(reply, o.phase, cliCall)
	if stopped { // the CLI has kept what came after the stop sequence
		s.saved.Cut(state.Recut())
	} else {
		state.Truncated(j.dropped(o))
	}
	return len(reply)
}

// dropped counts the reply's last items that the CLI has thrown away, as it does with
// those of a model call that did not finish.
func (j *job) dropped(o outcome) int {
	switch {
	case o.stop == turn.StopMaxTokens:
		return len(j.req.Echo.Of(j.reply.Items()))
	case o.failure != nil && (j.req.Traits.ResendsFailedReply || j.settled == 0):
		return max(len(j.req.Echo.Of(j.reply.Items()))-j.settled, 0)
	default:
		return 0
	}
}

// noteStop remembers a request that was told of a brake, until one gets past it.
func (r *Registry) noteStop(req *turn.Request, failure error) {
	switch {
	case req.Purpose != turn.Ordinary:
	case errors.Is(failure, turn.ErrStopped), errors.Is(failure, turn.ErrStepLimit), errors.Is(failure, turn.ErrOverBudget), errors.Is(failure, turn.ErrRambling):
		before, _ := r.stops.Peek(req.Conversation)
		r.stops.Add(req.Conversation, continuity.StopOf(req, before))
	case failure == nil:
		r.stops.Remove(req.Conversation)
	}
}
