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

// A clearingStage is how far one request has got with clearing, which it tries once.
type clearingStage uint8

const (
	notCleared clearingStage = iota
	unproven                 // the model has yet to answer on the cleared history
	undone                   // xAI rejected that, and the history is back as it was
	settled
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
	switch p := s.process; {
	case !settings.Clear || s.saved.Context.Rejected || s.registry.clearingRejected.Load() || s.registry.resumeFailed.Load():
		return false
	case (s.job.lacks|settings.Lacks)&(turn.NoClear|turn.NoCut|turn.NoResume|turn.NoTranscript) != 0:
		return false
	case s.job.clearing != notCleared || plan.Carry != nil || p != nil && !p.CanResume():
		return false
	case plan.Move == continuity.Deliver: // a new prompt would hide from the CLI that the model repeats itself
		return !p.prompt.denied && !p.batch.repeats && s.job.req.Advice == "" && len(s.saved.Held) == len(p.batch.calls)
	default:
		return true
	}
}

// sizes is nil for a history that is too short to clear, or that we do not understand.
func (s *session) sizes() []clearing.Size {
	if s.saved.Context.Tokens < smallContext || len(s.saved.State.Steps) < clearing.RecentSteps {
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
	s.job.clearing, s.job.resultsPut = settled, err == nil && flight != nil
	if err != nil { // the results are then told in the next prompt
		s.saved.InFlight = nil
	} else if context := &s.saved.Context; change.Freed > 0 {
		s.job.clearing, s.job.cleared, s.job.miss = unproven, change, turn.AfterClearing
		context.Cleared, context.Tokens = true, max(context.Tokens-change.Freed, 0)+change.Added
	} else {
		context.Tokens += change.Added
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

// undoClearing deals with a model call that xAI rejected just after a clearing.
func (s *session) undoClearing(f *turn.Failure) *ending {
	s.stopProcess()
	s.job.clearing, s.job.miss = undone, turn.AfterClearing
	if s.transcript().Undo(s.job.cleared) != nil {
		s.job.lacks |= turn.NoTranscript
	}
	s.saved.Context.Tokens += s.job.cleared.Freed
	return s.startAfresh(f)
}

// mayRejectClearing reports whether a failure could be xAI's objection to a cleared history.
func mayRejectClearing(f *turn.Failure) bool {
	return errors.Is(f, turn.ErrRejected) || errors.Is(f, turn.ErrSealedHistory) || errors.Is(f, turn.ErrDisallowed)
}

// clearingAnswered follows the model's first word. If that took undoing a clearing, it was
// the clearing that xAI objected to.
func (s *session) clearingAnswered() {
	if s.job == nil || s.job.clearing == notCleared {
		return
	}
	if s.job.clearing == undone {
		s.saved.Context.Rejected = true
		if first := s.registry.clearingRejected.CompareAndSwap(false, true); first {
			s.registry.ClearingRejected()
		}
	}
	s.job.clearing, s.job.cleared = settled, clearing.Change{}
}
