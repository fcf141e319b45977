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

// offered finds a tool that the model may call in this step.
func (s *session) offered(alias string) (toolhost.Entry, bool) {
	var choice turn.Choice
	if s.job != nil {
		choice = s.job.req.Choice
	}
	if _, callers := s.process.Host.Find(alias); alias == toolhost.Recall && s.process.Host.Recalls && !callers {
		return toolhost.Entry{Alias: alias}, !choice.None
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
		c.announced, c.id = true, p.CallID
		if own := s.ownAnswer(entry, p.Input); own != nil {
			s.process.batch.answer(c, own)
		}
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
		if c.stage == answered {
			s.expectCall()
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
	if own := s.ownAnswer(entry, held.Input); own != nil {
		held.Answer(own)
		return nil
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
