package live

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
		s.batch.failed(failed.CallID)
		return s.checkProgress()
	}
	if s.prompt == nil {
		return violation()
	}
	switch e := event.(type) {
	case grok.Text:
		s.modelAnswered()
		if s.job == nil || !s.job.reply.Say(e.Kind, e.Text) {
			return violation()
		}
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
			return s.checkProgress()
		}
	case *grok.Permission:
		s.modelAnswered()
		return s.permit(e)
	case grok.PromptEnd:
		return s.promptEnded(e)
	}
	return nil
}

// modelAnswered notes that the model has seen all that it was sent.
func (s *session) modelAnswered() {
	if p := s.prompt; p.waiting {
		p.waiting, p.answered = false, true
		s.saved.answered(p.index)
	}
}

func (s *session) modelCalled(usage turn.Usage) {
	s.modelAnswered()
	s.book(s.meter.call(usage))
	s.sizeContext(&usage)
	if s.job != nil {
		s.job.modelCalls++
	}
}

// goingNowhere reports whether the model has had all its tries at a step that
// the caller can use.
func (s *session) goingNowhere() bool {
	return s.job != nil && (s.job.modelCalls >= turn.MaxUnseenCalls || s.denials >= maxDenials)
}

// checkProgress ends such a turn, unless this step has a good call in it.
func (s *session) checkProgress() *ending {
	switch {
	case s.prompt == nil || !s.goingNowhere() || len(s.batch.at(gathering)) > 0:
		return nil
	case !s.cancelPrompt():
		return s.died()
	default:
		return s.fail(turn.Fail(turn.NoProgress))
	}
}

func (s *session) sizeContext(usage *turn.Usage) {
	if s.job != nil {
		s.job.usage = usage
	}
	s.show(func(v *View) { v.Context = usage.Total() })
}

// offered finds a tool that the model may call in this step.
func (s *session) offered(alias string) (toolhost.Entry, bool) {
	entry, ok := s.host.Find(alias)
	return entry, ok && (s.job == nil || s.job.req.Choice.Allows(entry.ToolName))
}

// permit is the permission table: searches and the caller's tools are allowed
// once, and everything else is rejected.
func (s *session) permit(p *grok.Permission) *ending {
	entry, offered := s.offered(p.Alias)
	answer := grok.Reject
	if offered || p.Search {
		answer = grok.Allow
	}
	if s.agent.Answer(p, answer) != grok.Allow {
		s.prompt.denied = true
		if meant, ok := s.host.Meant(p.Named); ok && !strings.HasPrefix(p.Named, toolhost.Prefix) {
			s.prompt.meant = append(s.prompt.meant, meant.Alias)
		}
		return s.denied()
	}
	s.counts.Allowed++
	if offered {
		c := s.batch.add(entry, p.Input)
		c.announced, c.id = true, p.CallID
	}
	if len(s.batch.calls) > toolhost.MaxBatch {
		return violation()
	}
	return nil
}

func (s *session) denied() *ending {
	s.counts.Denied++
	s.denials++
	if s.counts.Denied >= maxDenials && !s.resumable() {
		return violation()
	}
	return nil
}

// called takes a tools/call. The first of an announced batch proves the batch
// complete, so nothing is waited for.
func (s *session) called(held *toolhost.Call) *ending {
	s.inferred = true
	if c := s.batch.match(held); c != nil {
		if c.stage == gathering && c.announced {
			return s.reportCalls()
		}
		return nil
	}
	if s.prompt == nil || len(s.batch.calls) > toolhost.MaxBatch {
		return violation()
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
	s.batch.add(entry, held.Input).held = held
	s.quiet.Reset(quietWait)
	return nil
}

// reportCalls ends the response with the gathered calls, and leaves the prompt
// open. Calls that come between two requests wait for the next.
func (s *session) reportCalls() *ending {
	if s.job == nil || !s.batch.hasUnreported() {
		return nil
	}
	s.quiet.Stop()
	calls := s.batch.report(s.job.req.Choice.Single)
	s.counts.ToolCalls += len(calls)
	return s.finish(continuity.Holding, turn.StopEndTurn, calls...)
}
