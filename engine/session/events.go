package session

import (
	"time"

	"gateway/engine/grok"
	"gateway/engine/turn"
)

const (
	// maxDenials stops a model that keeps reaching for other tools. It closes a
	// strict session, and ends one turn of a resumable one.
	maxDenials = 25
	// quietWait gathers parallel calls from a CLI that does not announce them.
	quietWait = 50 * time.Millisecond
)

func (s *session) handle(event grok.Event) *ending {
	if failed, ok := event.(grok.ToolFailed); ok {
		s.process.batch.failed(failed.CallID)
		s.expectCall()
		return s.checkProgress()
	}
	if s.process.prompt == nil {
		return s.straggler(event)
	}
	switch e := event.(type) {
	case grok.Text:
		return s.modelWrote(e)
	case grok.SearchBegan:
		return s.searchBegan()
	case grok.SearchEnded:
		return s.searchEnded(e.Search)
	case grok.ModelCall:
		s.modelCalled(e.Usage)
		if s.job != nil && s.job.modelCalls > turn.MaxUnseenCalls {
			return s.checkProgress()
		}
	case grok.ToolStarted:
		s.modelAnswered()
		if s.job != nil && s.job.usage == nil { // a CLI that reports no model calls
			s.job.modelCalls++
		}
		if e.LookUp {
			s.book(turn.Spend{LookUps: 1})
			s.expectCall()
			return s.checkProgress()
		}
	case *grok.Permission:
		s.modelAnswered()
		s.process.meter.calling = false
		return s.permit(e)
	case grok.PromptEnd:
		return s.promptEnded(e)
	}
	return nil
}

func (s *session) modelWrote(text grok.Text) *ending {
	s.modelAnswered()
	s.process.meter.calling, s.process.meter.writing = true, true
	if s.job == nil {
		return violation(turn.ErrCLIOutOfTurn)
	}
	if fits := s.job.reply.Say(text.Kind, text.Text); !fits {
		return violation(turn.ErrReplyTooLarge)
	}
	if !s.job.reply.Rambling() {
		return nil
	}
	if s.job.req.Purpose != turn.Compaction { // which the conversation cannot do without
		s.saved.State.Rambled = true
	}
	return s.stopTurn(turn.ErrRambling)
}

// searchBegan books a web search, and stops the reply if that is one too many.
func (s *session) searchBegan() *ending {
	s.modelAnswered()
	s.process.meter.calling, s.process.meter.writing = true, true
	if s.book(turn.Spend{WebSearches: 1}); s.job == nil {
		return violation(turn.ErrCLIOutOfTurn)
	}
	s.job.searches++
	if f := s.job.req.Search.Check(s.job.searches); f != nil {
		return s.stopTurn(f)
	}
	return nil
}

func (s *session) searchEnded(search turn.Search) *ending {
	if s.job != nil && !s.job.reply.Searched(search) {
		return violation(turn.ErrReplyTooLarge)
	}
	return nil
}

// expectCall follows a tool that the CLI has dealt with by itself, after which it goes
// back to the model unless the step has calls for the caller.
func (s *session) expectCall() {
	if p := s.process; p.prompt != nil && !p.prompt.denied && s.job != nil && len(p.batch.at(gathering)) == 0 {
		p.meter.calling = true
	}
}

// straggler takes an event that comes with no prompt open.
func (s *session) straggler(event grok.Event) *ending {
	if !s.process.cancelled {
		return violation(turn.ErrCLIOutOfTurn)
	}
	switch e := event.(type) {
	case grok.ModelCall:
		s.book(s.process.meter.lateCall(e.Usage))
	case *grok.Permission:
		s.process.Answer(e, grok.Cancelled)
	}
	return nil
}

// modelAnswered notes that the model has seen all that it was sent.
func (s *session) modelAnswered() {
	if p := s.process.prompt; p.waiting {
		if !p.answered {
			s.historyAccepted()
		}
		p.waiting, p.answered = false, true
		s.saved.Answered(p.index)
		s.saved.State.ImagesAccepted()
	}
}

func (s *session) modelCalled(usage turn.Usage) {
	s.modelAnswered()
	s.bookCall(s.process.meter.call(usage), s.missed(usage))
	s.measure(&usage)
	if s.job != nil {
		s.job.modelCalls, s.job.settled = s.job.modelCalls+1, s.job.reply.Begun()
	}
}

// outOfTries says why the model may have no further try at a step that the caller
// can use, or is nil.
func (s *session) outOfTries() *turn.Failure {
	_, settings := s.registry.configuration()
	switch {
	case s.job == nil:
		return nil
	case s.job.modelCalls >= turn.MaxUnseenCalls || s.tally.denials >= maxDenials:
		return turn.ErrNoProgress
	case s.resumable() && settings.StepLimit > 0 && s.saved.State.Calls+s.job.modelCalls > settings.StepLimit:
		return turn.ErrStepLimit
	default:
		return nil
	}
}

// checkProgress ends such a turn, unless this step has a good call in it.
func (s *session) checkProgress() *ending {
	f := s.outOfTries()
	if s.process.prompt == nil || f == nil || len(s.process.batch.at(gathering)) > 0 {
		return nil
	}
	return s.stopTurn(f)
}

// stopTurn cancels the open prompt and fails the job.
func (s *session) stopTurn(f *turn.Failure) *ending {
	if err := s.cancelPrompt(); err != nil {
		return s.died(turn.ErrCLINoCancel)
	}
	return s.endRequest(cutShort(f))
}
