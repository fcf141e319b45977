package session

import (
	"strings"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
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
		if e.Search {
			s.book(turn.Spend{Searches: 1})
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
		p.waiting, p.answered = false, true
		s.saved.Answered(p.index)
		s.saved.State.ImagesAccepted()
	}
}

func (s *session) modelCalled(usage turn.Usage) {
	s.modelAnswered()
	s.book(s.process.meter.call(usage))
	s.sizeContext(&usage)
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

func (s *session) sizeContext(usage *turn.Usage) {
	if s.job != nil {
		s.job.usage = usage
	}
	s.show(func(v *View) { v.Context = usage.Total() })
}

// offered finds a tool that the model may call in this step.
func (s *session) offered(alias string) (toolhost.Entry, bool) {
	var choice turn.Choice
	if s.job != nil {
		choice = s.job.req.Choice
	}
	return s.process.Host.Allowed(toolhost.Prefix+alias, choice)
}

// permit is the permission table: searches and the caller's tools are allowed
// once, and everything else is rejected.
func (s *session) permit(p *grok.Permission) *ending {
	entry, offered := s.offered(p.Alias)
	answer := grok.Reject
	if offered || p.Search {
		answer = grok.Allow
	}
	answer = s.process.Answer(p, answer)
	if answer != grok.Allow {
		s.process.prompt.denied = true
		if meant, ok := s.process.Host.Meant(p.Named); ok && !strings.HasPrefix(p.Named, toolhost.Prefix) {
			s.process.prompt.meant = append(s.process.prompt.meant, meant.Alias)
		}
		return s.denied()
	}
	s.tally.event.Allowed++
	if offered {
		c := s.process.batch.add(entry, p.Input)
		s.process.correct(c, entry, p.Input)
		c.announced, c.id = true, p.CallID
	}
	if len(s.process.batch.calls) > toolhost.MaxBatch {
		return violation(turn.ErrTooManyCalls)
	}
	return nil
}

func (s *session) denied() *ending {
	s.tally.event.Denied++
	s.tally.denials++
	if s.tally.event.Denied >= maxDenials && !s.resumable() {
		return violation(turn.ErrTooManyDenials)
	}
	return nil
}

// called takes a tools/call. The first of an announced batch proves the batch
// complete, so nothing is waited for.
func (s *session) called(held *toolhost.Call) *ending {
	s.process.called = true
	if c := s.process.batch.match(held); c != nil {
		if c.stage == gathering && c.announced {
			return s.reportCalls()
		}
		return nil
	}
	switch p := s.process; {
	case p.prompt == nil && p.cancelled:
		held.Fail(prompt.NotRun)
		return nil
	case p.prompt == nil:
		return violation(turn.ErrCLIOutOfTurn)
	case len(p.batch.calls) > toolhost.MaxBatch:
		return violation(turn.ErrTooManyCalls)
	}
	s.modelAnswered()
	entry, offered := s.offered(held.Alias)
	if !offered {
		end := s.denied()
		if end == nil {
			held.Fail(prompt.UnknownTool)
		}
		return end
	}
	s.process.batch.add(entry, held.Input).held = held
	s.process.quiet = time.After(quietWait)
	return nil
}

// reportCalls ends the response with the gathered calls, and leaves the prompt
// open. Calls that come between two requests wait for the next.
func (s *session) reportCalls() *ending {
	if s.job == nil || !s.process.batch.hasUnreported() {
		return nil
	}
	if s.job.usage == nil && s.process.meter.calling { // a CLI that reports no model calls
		s.book(s.process.meter.call(turn.Usage{}))
	}
	s.process.quiet, s.process.meter.calling = nil, false
	if s.job.req.Nameless != "" {
		s.process.batch.tag(s.job.req.Conversation)
	}
	calls := s.process.batch.report(s.job.req.Choice.Single)
	for i := range calls {
		s.job.req.Repair(&calls[i])
	}
	s.tally.event.ToolCalls += len(calls)
	return s.endRequest(outcome{phase: continuity.Holding, stop: turn.StopEndTurn, calls: calls})
}
