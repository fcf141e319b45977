package responses

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"time"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// An Encoder builds one response from a reply's events: as server-sent events
// while it goes, or as one JSON document at the end.
type Encoder struct {
	stream, terse bool
	sources       bool // of a search are shown
	stored        bool // its messages can be referred to
	// The first and last events have the echo, and heartbeats the brief one.
	echo, briefEcho jsontext.Value
	out             bytes.Buffer
	sequence        int
	response        response

	open  *form // of the item in progress
	index int
	at    event // locates that item
}

// Encoder starts a response.
func (Format) Encoder(req *wire.Request) wire.Encoder { return newEncoder(req, time.Now()) }

func newEncoder(req *wire.Request, now time.Time) *Encoder {
	e := &Encoder{stream: req.Stream, terse: req.Terse, sources: req.Sources, stored: req.ReplyID != "", response: response{
		ID: cmp.Or(req.ReplyID, newResponseID()), Object: "response", CreatedAt: now.Unix(), Model: req.Model, Status: inProgress,
	}}
	if req.Repeat != nil {
		e.briefEcho = req.Repeat(false)
		if e.echo = e.briefEcho; !e.terse {
			e.echo = req.Repeat(true)
		}
	}
	e.emitResponse("response.created", &e.response, e.echo)
	e.Heartbeat()
	return e
}

func newResponseID() string { return "resp_" + rand.Text() }

// Take returns what has been encoded since the last call. It is valid until
// the encoder is used again.
func (e *Encoder) Take() []byte { return e.out.Next(e.out.Len()) }

// Heartbeat adds an event with no news. A comment would not reset every client's
// idle timer. OpenAI's SDK takes a response in an event for all that there is so far,
// so that must have the output, and cannot come in the middle of an item.
func (e *Encoder) Heartbeat() {
	brief := e.response
	if e.terse {
		brief.Output = nil
	} else if e.open != nil {
		e.delta("")
		return
	}
	e.emitResponse("response.in_progress", &brief, e.briefEcho)
}

// Add encodes the next event.
func (e *Encoder) Add(ev turn.Event) {
	switch {
	case ev.End != nil:
		e.end(ev.End)
	case ev.Item != nil && ev.Item.Search != nil:
		e.addSearch(ev.Item.Search)
	case ev.Item != nil:
		if e.open == nil {
			e.start(*ev.Item)
			e.delta(ev.Item.Text() + ev.Item.Arguments)
		}
		e.finish(*ev.Item)
	default:
		if e.open == nil {
			e.start(turn.Item{Kind: ev.Kind})
		}
		e.delta(ev.Delta)
	}
}

func (e *Encoder) start(it turn.Item) {
	e.open, e.index = formOf(it), len(e.response.Output)
	e.at = event{ItemID: e.open.idPrefix + rand.Text(), OutputIndex: &e.index}
	switch e.open {
	case &messageForm:
		if e.at.ContentIndex = new(0); e.stored {
			e.at.ItemID = turn.ItemID(e.response.ID, e.index)
		}
	case &reasoningForm:
		e.at.SummaryIndex = new(0)
	}
	e.emit(event{Type: "response.output_item.added", OutputIndex: &e.index, Item: new(e.open.item(e.at.ItemID, it, inProgress))})
	e.part(".added", "")
}

func (e *Encoder) delta(text string) {
	ev := e.textEvent(".delta")
	ev.Delta = &text
	e.emit(ev)
}

func (e *Encoder) finish(it turn.Item) {
	item := e.open.item(e.at.ItemID, it, completed)
	ev := e.textEvent(".done")
	ev.Arguments, ev.Input = item.Arguments, item.Input
	if it.Kind != turn.Call {
		ev.Text = new(it.Text())
	}
	e.emit(ev)
	e.part(".done", it.Text())
	e.emit(event{Type: "response.output_item.done", OutputIndex: &e.index, Item: &item})
	e.response.Output, e.open = append(e.response.Output, item), nil
}

func (e *Encoder) textEvent(suffix string) event {
	ev := e.at
	ev.Type = e.open.textEvent + suffix
	if e.open == &messageForm {
		ev.Logprobs = []struct{}{}
	}
	return ev
}

func (e *Encoder) part(suffix, text string) {
	if e.open.partType != "" {
		ev := e.at
		ev.Type, ev.Part = e.open.partEvent+suffix, e.open.part(text)
		e.emit(ev)
	}
}

var incompleteReasons = map[turn.Stop]string{turn.StopMaxTokens: "max_output_tokens", turn.StopRefusal: "content_filter"}

func (e *Encoder) end(end *turn.End) {
	r := &e.response
	r.Status, r.Usage = completed, usageOf(end.Usage)
	switch {
	case end.Failure != nil:
		r.Status, r.Error = failed, wire.OpenAIErrorOf(end.Failure)
	case incompleteReasons[end.Stop] != "":
		r.Status, r.Incomplete = incomplete, &incompleteDetails{Reason: incompleteReasons[end.Stop]}
		if len(r.Output) > 0 {
			r.Output[len(r.Output)-1].Status = incomplete
		}
	default:
		r.CompletedAt = new(max(time.Now().Unix(), r.CreatedAt))
	}
	if end.Stop == turn.StopFull {
		r.EndTurn = new(false)
	}
	e.emitResponse("response."+string(r.Status), r, e.echo)
	if !e.stream {
		wire.Marshal(&e.out, r)
		e.splice(e.echo, "}")
	}
}

func (e *Encoder) emitResponse(name string, r *response, echo jsontext.Value) {
	if e.stream {
		e.emit(event{Type: name, Response: r})
		e.splice(echo, "}}\n\n")
	}
}

// splice adds an echo's members to the response that was just written, ahead of the
// bytes that close it. As a field, the echo would be parsed again each time.
func (e *Encoder) splice(echo jsontext.Value, closing string) {
	if len(echo) > 0 {
		e.out.Truncate(e.out.Len() - len(closing))
		e.out.WriteByte(',')
		e.out.Write(echo[1 : len(echo)-1])
		e.out.WriteString(closing)
	}
}

func (e *Encoder) emit(ev event) {
	if !e.stream {
		return
	}
	ev.Sequence = e.sequence
	e.sequence++
	wire.Emit(&e.out, ev.Type, &ev)
}
