package server

import (
	"context"
	"net/http"
	"time"

	"gateway/engine/records/crash"
	"gateway/engine/turn"
	"gateway/engine/wire"
)

const (
	// statusWait is how long the status line is held back, so that a failure
	// ahead of the first content gets its real status.
	statusWait = 15 * time.Second
	// heartbeatEvery keeps a client's idle timer from tripping on a silent model.
	heartbeatEvery = 5 * time.Second
	// writeWait is how long a client may leave a response unread.
	writeWait = time.Minute
)

func (s *Server) respond(c call) {
	body, err := s.bodies.read(c.w, c.r)
	if err != nil {
		c.refuseUnread(err)
		return
	}
	req, err := s.parse(c, body.data)
	if err != nil {
		body.release()
		c.refuse(err)
		return
	}
	reply := turn.NewReply()
	out := &responder{call: c, encoder: wire.StopAt(req.Stops, c.format.Encoder(req)), stream: req.Stream}
	out.failFiltered = req.Stream && req.Traits.ResendsFailedReply
	model := req.Model
	out.allowance = func() turn.Allowance { return s.backend.Allowance(model) }

	// Only losing the client in mid-reply cancels. The request's own context
	// also ends with the response, when the backend may still be tidying up.
	ctx, hangUp := context.WithCancel(context.WithoutCancel(c.r.Context()))
	go func() {
		defer hangUp()
		defer body.release()
		defer crash.Recover(func() { reply.Fail(turn.ErrBug) })
		if req.DryRun {
			reply.Finish(turn.StopEndTurn, nil)
		} else if err := s.backend.Respond(ctx, &req.Request, reply); err != nil {
			reply.Fail(turn.AsFailure(err, turn.ErrTemporary))
		}
	}()
	if ended := out.relay(c.r.Context(), reply); !ended {
		hangUp()
	}
}

// A responder writes one reply to one client.
type responder struct {
	call
	encoder   wire.Encoder
	stream    bool
	allowance func() turn.Allowance
	committed bool // the status line has gone
	// failFiltered is for a client that would ask for a filtered reply again and again.
	failFiltered bool
}

// relay returns when the reply ends or the client is lost.
func (o *responder) relay(ctx context.Context, reply *turn.Reply) (ended bool) {
	silence := time.NewTimer(statusWait)
	defer silence.Stop()
	var events []turn.Event
	for {
		select {
		case <-reply.Ready():
			events = reply.Take(events)
			if len(events) == 0 {
				continue
			}
			if o.add(events) {
				return true
			}
		case <-silence.C:
			o.encoder.Heartbeat()
		case <-ctx.Done():
			return false
		}
		if o.stream {
			if o.write() != nil || http.NewResponseController(o.w).Flush() != nil {
				return false
			}
			silence.Reset(heartbeatEvery)
		}
	}
}

// add encodes events, and writes the rest of the response if they end it.
func (o *responder) add(events []turn.Event) (ended bool) {
	end := events[len(events)-1].End
	if end != nil && end.Stop == turn.StopRefusal && o.failFiltered {
		end = &turn.End{Failure: turn.ErrFiltered, Usage: end.Usage}
	}
	if end != nil && end.Failure != nil && (!o.stream || !o.committed && len(events) == 1) {
		setMeter(o.w.Header(), o.allowance())
		o.refuse(end.Failure)
		return true
	}
	for _, event := range events {
		if event.End != nil && end.Failure != nil {
			event.End = new(*end)
			event.End.Failure = o.report(end.Failure)
		}
		o.encoder.Add(event)
	}
	if end != nil {
		_ = o.write() // a client that has gone by now cancels nothing
	}
	return end != nil
}

func (o *responder) write() error {
	if !o.committed {
		o.committed = true
		header := o.w.Header()
		setMeter(header, o.allowance())
		header.Set("Cache-Control", "no-store")
		if o.stream {
			header.Set("Content-Type", "text/event-stream")
		} else {
			header.Set("Content-Type", "application/json")
		}
	}
	_ = http.NewResponseController(o.w).SetWriteDeadline(time.Now().Add(writeWait))
	_, err := o.w.Write(o.encoder.Take())
	return err
}
