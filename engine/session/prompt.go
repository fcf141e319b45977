package session

import (
	"errors"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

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

// startTurn carries out a Seed or a Prompt.
func (s *session) startTurn(plan *continuity.Plan) error {
	if err := s.prepare(plan); err != nil {
		return err
	}
	if plan.Launch {
		if err := s.launch(plan); err != nil {
			return err
		}
	}
	if plan.Fork && s.parentEdited() { // while the copy was being made
		s.stopProcess()
		s.workspace.Erase("")
		s.job.lacks |= s.recover()
		return errPlanAgain
	}
	index, err := s.adopt(plan)
	if err != nil {
		return err
	}
	if s.tally.prompts == 0 {
		s.log(telemetry.Spawned)
	} else {
		s.log(telemetry.Continued)
	}
	s.tally.stalls, s.tally.denials = 0, 0
	s.noteCarry(plan)
	if end := s.send(index, s.compose(plan)); end != nil {
		return end
	}
	return nil
}

// prepare ends what the running process is doing, if it can do what comes next.
func (s *session) prepare(plan *continuity.Plan) error {
	p := s.process
	if p == nil {
		return nil
	}
	if plan.Rewind {
		if _, err := p.Prompts(s.ctx); errors.Is(err, turn.NoRewind) {
			return err
		}
	}
	if p.prompt != nil {
		if err := s.cancelPrompt(); err != nil {
			return s.died(turn.ErrCLINoCancel)
		}
	}
	if plan.Cut != nil { // a transcript lags behind its process, and can be read only once that is gone
		s.stopProcess()
		s.job.lacks |= s.recover()
		return errPlanAgain
	}
	return nil
}

// compose lays out a prompt: our notes first, then what the caller added.
func (s *session) compose(plan *continuity.Plan) []turn.Item {
	var notes []turn.Item
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, prompt.Note(text))
		}
	}
	note(plan.Move == continuity.Seed && len(s.job.req.Lessons) > 0, prompt.Opening(s.job.req.Lessons))
	if len(plan.Announce) > 0 {
		note(true, prompt.NewTools(slices.DeleteFunc(slices.Clone(s.process.Host.Entries), func(e toolhost.Entry) bool {
			return !slices.Contains(plan.Announce, e.ToolName)
		})))
	}
	items, quotes := plan.Items(), plan.Quotes()
	note(s.job.req.Purpose == turn.Compaction && plan.Next.Shortened(), prompt.DroppedForSpace)
	note(quotes, prompt.Quotation)
	note(plan.Abridged(), prompt.Abridged)
	put := s.job.resultsPut // so the model sees no break in its work
	note(len(items) == 0 && put, prompt.GoOn)
	note(len(items) == 0 && !put, prompt.CarryOn)
	note(len(items) > 0 && items[0].Kind == turn.Output && (!put || !turn.HasAttachment(items[0].Parts)), prompt.LateResults)
	notes = append(notes, items...)
	note(plan.Carry != nil && plan.Carry.ByPhrase, prompt.CarryOverPhrase)
	note(quotes && len(items) > 0 && !items[len(items)-1].Kind.IsMessage(), prompt.TakeOver)
	return notes
}

func (s *session) send(index int, items []turn.Item) *ending {
	p, req := s.process, s.job.req
	p.prompt, p.cancelled, p.sizer = &openPrompt{index: index, waiting: true}, false, nil
	p.meter.calling = true
	s.tally.prompts++
	if err := p.Prompt(prompt.Message(append(items, prompt.Choice(req, p.Host.Catalog)...)), req.Schema); err != nil {
		return s.died(nil)
	}
	return nil
}

// carryOn sends one of our own short prompts, after the CLI has cut a turn off.
func (s *session) carryOn(note string) *ending {
	if f := s.outOfTries(); f != nil {
		return s.endRequest(cutShort(f))
	}
	s.job.reply.Break()
	return s.send(s.saved.State.Prompts, []turn.Item{prompt.Note(note)})
}
