package session

import (
	"errors"
	"slices"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/clearing"
	"gateway/engine/prompt"
	"gateway/engine/records/telemetry"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// A packet is what one held call is answered with.
type packet struct {
	call  *call
	parts []turn.Part
	marks []int
}

// deliver answers the held calls, which sends the model on its way again.
func (s *session) deliver(plan *continuity.Plan) error {
	p := s.process
	packets, extra := p.pack(plan.Tell)
	flight, interjection := p.attach(packets, extra, s.job.req)
	if s.resumable() {
		for _, packet := range packets {
			flight.Results = append(flight.Results, resume.Result{Receipt: grok.NewReceipt(packet.call.id, packet.parts), Marks: packet.marks})
		}
	}

	was := s.saved
	s.saved.State, s.saved.InFlight = plan.Next, flight
	err := s.saveStep()
	if err == nil && interjection != "" {
		if err = p.Interject(s.ctx, interjection); err == nil {
			s.tally.stalls, s.tally.denials, s.job.spoke = 0, 0, true
		} else if !errors.Is(err, turn.NoInterject) {
			return s.died(nil)
		}
	}
	if err != nil {
		s.saved = was
		_ = s.saveStep() // if this fails too, an audit will find that nothing arrived
		return err
	}
	for _, packet := range packets {
		p.batch.answer(packet.call, packet.parts)
	}
	p.prompt.waiting, p.meter.calling = true, !p.prompt.denied
	s.log(telemetry.Continued)
	if p.batch.hasUnreported() {
		p.quiet = time.After(quietWait)
	}
	return nil
}

// pack pairs each held call with its result, and returns what is left over. The
// last packet is the last result.
func (p *process) pack(tell []continuity.Told) (packets []packet, extra []continuity.Told) {
	open := p.batch.reported()
	for _, told := range tell {
		i := slices.IndexFunc(open, func(c *call) bool { return told.Kind == turn.Output && c.item.CallID == told.CallID })
		if i < 0 {
			extra = append(extra, told)
			continue
		}
		packets = append(packets, packet{open[i], told.Parts, []int{told.Mark}})
		open = slices.Delete(open, i, i+1)
	}
	for _, c := range open { // the caller never got these
		packets = slices.Insert(packets, 0, packet{call: c, parts: []turn.Part{{Text: prompt.NotRun}}})
	}
	return packets, extra
}

// attach finds a place for everything that is not a result. The user's words
// go as an interjection if they fit one, and all else rides on the last result.
func (p *process) attach(packets []packet, extra []continuity.Told, req *turn.Request) (flight *resume.Flight, interjection string) {
	var (
		items []turn.Item
		marks []int
	)
	for _, told := range extra {
		items, marks = append(items, told.Item), append(marks, told.Mark)
	}
	flight, last := new(resume.Flight), &packets[len(packets)-1]
	if slices.ContainsFunc(items, turn.Item.Typed) {
		switch words := prompt.Message(items); {
		case p.prompt.denied: // the prompt is about to end, and would take an interjection with it
			items = slices.Insert(items, 0, prompt.Note(prompt.Attached))
		case len(words) == 1 && len(words[0].Text) <= grok.MaxInterjection:
			interjection, flight.Interjected, items, marks = words[0].Text, marks, nil, nil
		default:
			interjection, items = prompt.SeeAttached, slices.Insert(items, 0, prompt.Note(prompt.Attached))
		}
	}
	if advice := req.Advice; advice != "" {
		items = append(items, prompt.Note(advice))
	}
	items = append(items, prompt.Choice(req, p.Host.Catalog)...)
	if riding := prompt.Message(items); len(riding) > 1 || riding[0].Text != "" {
		riding[0].Text = clearing.Separator + "\n" + riding[0].Text
		last.parts = slices.Concat(last.parts, riding)
	}
	last.marks = append(last.marks, marks...)
	return flight, interjection
}
