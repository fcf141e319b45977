package session

import (
	"errors"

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

// clearableHistory is nil unless the history can be cleared ahead of a plan.
func (s *session) clearableHistory(plan *continuity.Plan, settings Settings) []clearing.Size {
	p, context := s.process, s.saved.Context
	switch {
	case context.Tokens < smallContext || len(s.saved.State.Steps) < clearing.RecentSteps:
		return nil
	case !settings.Clear || context.Rejected || s.registry.clearingRejected.Load() || s.registry.resumeFailed.Load():
		return nil
	case (s.job.lacks|settings.Lacks)&(turn.NoClear|turn.NoCut|turn.NoResume|turn.NoTranscript) != 0:
		return nil
	case s.job.clearing != notCleared || plan.Carry != nil:
		return nil
	case p == nil:
		sizes, _ := (&clearing.Sizer{Transcript: s.transcript()}).Sizes() // one that we do not understand is left alone
		return sizes
	case !p.CanResume() || plan.Move == continuity.Deliver && !p.canPutResults(s.job.req):
		return nil
	case p.sizer == nil:
		p.sizer = &clearing.Sizer{Transcript: s.transcript()}
	}
	if sizes, err := p.sizer.Sizes(); err == nil {
		return sizes
	}
	return nil
}

// canPutResults reports whether the held calls can be answered through the transcript, with
// nothing lost. A new prompt would hide from the CLI that the model repeats itself.
func (p *process) canPutResults(req *turn.Request) bool {
	return !p.prompt.denied && req.Advice == "" && p.batch.isPlain()
}

// clear stops the process and clears its transcript. The results of any held calls go into
// that, and so are in flight as if they had been delivered: after a kill, an audit finds
// out whether they arrived.
func (s *session) clear(plan *continuity.Plan) error {
	results, was := map[string]string{}, s.saved
	if plan.Move == continuity.Deliver {
		s.saved.State, s.saved.InFlight = plan.Next, s.process.resultsForTranscript(plan.Tell, results)
		if err := s.saveStep(); err != nil {
			s.saved = was
			return err
		}
	}
	if p := s.process; p != nil && p.prompt != nil {
		_ = s.cancelPrompt() // it is stopped in any case
	}
	s.stopProcess()
	s.job.clearing = settled
	change, err := s.transcript().Clear(results, clearing.RecentSteps)
	if err == nil { // or else the results are told as they are after a crash
		s.job.clearing, s.job.cleared, s.job.miss = unproven, change, turn.AfterClearing
		s.job.resultsPut = len(results) > 0
		s.saved.Context.Cleared = true
		s.saved.Context.Tokens = max(s.saved.Context.Tokens-change.Freed, 0) + change.Added
	}
	s.job.lacks |= s.recover()
	return errPlanAgain
}

// resultsForTranscript fills in the text for each held call. A result with an image stays
// owed, and goes in the next prompt with all that is no result.
func (p *process) resultsForTranscript(tell []continuity.Told, results map[string]string) *resume.Flight {
	flight := new(resume.Flight)
	packets, _ := p.pack(tell)
	for _, packet := range packets {
		if turn.HasAttachment(packet.parts) {
			packet.parts, packet.marks = []turn.Part{{Text: prompt.ResultFollows}}, nil
		}
		results[packet.call.id] = toolhost.KeepDataURIs(turn.JoinText(packet.parts))
		flight.Results = append(flight.Results, resume.Result{Receipt: grok.NewReceipt(packet.call.id, packet.parts), Marks: packet.marks})
	}
	return flight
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
