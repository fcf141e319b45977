package session

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/clearing"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// smallContext has too little in it to be worth a look, in tokens.
const smallContext = 10_000

func (c *conversation) transcript() clearing.Transcript {
	transcript := c.home.Transcript(c.id(), c.saved.Session)
	transcript.Unseparated = *c.saved.Context.Unseparated
	return transcript
}

// mayEditTranscript reports whether that is allowed, and safe, ahead of a plan.
func (s *session) mayEditTranscript(plan *continuity.Plan, settings Settings) bool {
	wanted := settings.Clear && !s.saved.Context.Rejected && !s.registry.clearingRejected.Load()
	lacks := (s.job.lacks | settings.Lacks) & (turn.NoClear | turn.NoCut | turn.NoResume | turn.NoTranscript)
	resumes := !s.registry.resumeFailed.Load() && (s.process == nil || s.process.CanResume())
	if !wanted || lacks != 0 || !resumes || s.job.edited || plan.Carry != nil || !plan.OnlyAdds() {
		return false
	}
	return plan.Move != continuity.Deliver || s.job.req.Advice == "" && s.process.holdsPlainStep(len(s.saved.Held))
}

// holdsPlainStep reports whether nothing would be lost with the open prompt but some calls
// that the caller has. A denial needs its note, and the CLI must go on counting repeats.
func (p *process) holdsPlainStep(calls int) bool {
	return len(p.batch.calls) == calls && !p.prompt.denied && !p.batch.repeats
}

// sizes is nil for a history that is too short to clear, or that we do not understand.
func (s *session) sizes(tokens int) []clearing.Size {
	if tokens < smallContext || len(s.saved.State.Steps) < clearing.RecentSteps {
		return nil
	}
	p := cmp.Or(s.process, new(process))
	if p.sizer == nil {
		p.sizer = &clearing.Sizer{Transcript: s.transcript()}
	}
	if sizes, err := p.sizer.Sizes(); err == nil {
		return sizes
	}
	return nil
}

// editTranscript stops the process, clears all but some recent steps, and has the request
// planned again. The results of the latest step go into the transcript, where the CLI would
// say that its calls were not executed. They are in flight as if they had been delivered,
// so after a kill an audit finds out whether they arrived.
func (s *session) editTranscript(plan *continuity.Plan, recent int) error {
	results, flight := s.heldResults(plan)
	if was := s.saved; flight != nil {
		s.saved.State, s.saved.InFlight = plan.Next.Awaiting(was.State.Setup), flight
		if err := s.saveStep(); err != nil {
			s.saved = was
			return err
		}
	}
	if p := s.process; p != nil && p.prompt != nil {
		_ = s.cancelPrompt() // it is stopped in any case
	}
	s.stopProcess()
	change, err := s.transcript().Clear(results, recent)
	s.job.edited, s.job.resultsPut = true, err == nil && flight != nil
	switch context := &s.saved.Context; {
	case err != nil: // the results are then told in the next prompt
		s.saved.InFlight = nil
	case change.Freed > 0:
		s.job.miss, context.Cleared = turn.AfterClearing, true
		fallthrough
	default:
		context.Tokens = max(context.Tokens-change.Freed, 0) + change.Added
	}
	s.job.lacks |= s.recover()
	return errPlanAgain
}

// heldResults are the texts that a plan has for the latest step's calls, by the CLI's ids,
// or nil if it has none. A result with an image stays owed, and goes in the next prompt.
func (c *conversation) heldResults(plan *continuity.Plan) (results map[string]string, flight *resume.Flight) {
	steps, held := plan.Next.Steps, c.saved.Held
	if len(steps) == 0 || !slices.Contains(slices.Collect(maps.Values(held)), steps[len(steps)-1].Call) {
		return nil, nil
	}
	told := map[string]continuity.Told{}
	for _, t := range slices.Backward(plan.Tell) { // a tool that reports as it goes has further outputs
		if t.Kind == turn.Output && held[t.CallID] != "" {
			told[t.CallID] = t
		}
	}
	if len(told) == 0 && plan.Move != continuity.Deliver {
		return nil, nil
	}
	results, flight = map[string]string{}, new(resume.Flight)
	for callID, id := range held {
		parts, marks := told[callID].Parts, []int{told[callID].Mark}
		if told[callID].Kind == 0 {
			parts, marks = []turn.Part{{Text: prompt.NotRun}}, nil
		} else if turn.HasAttachment(parts) {
			parts, marks = []turn.Part{{Text: prompt.ResultFollows}}, nil
		}
		results[id] = toolhost.KeepDataURIs(turn.JoinText(parts))
		flight.Results = append(flight.Results, resume.Result{Receipt: grok.NewReceipt(id, parts), Marks: marks})
	}
	return results, flight
}

// undoClearing deals with a model call that xAI rejected before it had taken a cleared history.
func (s *session) undoClearing(f *turn.Failure) *ending {
	s.stopProcess()
	s.job.edited, s.job.undone, s.job.miss, s.saved.Context.Tokens = true, true, turn.AfterClearing, 0
	if s.transcript().Undo() != nil {
		s.job.lacks |= turn.NoTranscript
	}
	return s.startAfresh(f)
}

// mayRejectClearing reports whether a failure could be xAI's objection to a cleared history.
func mayRejectClearing(f *turn.Failure) bool {
	return errors.Is(f, turn.ErrRejected) || errors.Is(f, turn.ErrSealedHistory) || errors.Is(f, turn.ErrDisallowed)
}

// historyAccepted follows the model's first word under a prompt. If that took undoing a
// clearing, it was the clearing that xAI objected to.
func (s *session) historyAccepted() {
	context := &s.saved.Context
	context.Refused = continuity.Digest{}
	if s.resumable() && len(s.saved.State.Steps) >= clearing.RecentSteps {
		s.transcript().Accept()
	}
	if s.job == nil || !s.job.undone {
		return
	}
	s.job.undone, context.Rejected = false, true
	if first := s.registry.clearingRejected.CompareAndSwap(false, true); first {
		s.registry.ClearingRejected()
	}
}

// inheritPieces is for a fork that starts a new session, whose summary may name some.
func (c *conversation) inheritPieces(plan *continuity.Plan) {
	told := prompt.Message(plan.Items())[0].Text
	_ = c.transcript().Inherit(c.home.Transcript(c.parent.id, c.parent.Session), told) // or else it cannot recall them
}
