package server

import (
	"context"
	"net/http"
	"time"

	"gateway/engine/client/codex"
	"gateway/engine/turn"
	"gateway/engine/wire/responses"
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

func (s *Server) respond(w http.ResponseWriter, r *http.Request) {
	body, err := s.bodies.read(w, r)
	if err != nil {
		refuseUnread(w, r, err)
		return
	}
	req, err := s.parser.Parse(r.Header, body.data)
	if err != nil {
		body.release()
		writeFailure(w, err)
		return
	}
	for i := range req.History {
		req.History[i].Refine(codex.Cue)
	}
	reply := turn.NewReply()
	out := &responder{
		w: w, encoder: responses.NewEncoder(req.Model, req.Stream, time.Now()), stream: req.Stream,
	}
	out.encoder.Codex = responses.IsCodex(r.Header)
	model := req.Model
	out.allowance = func() turn.Allowance { return s.backend.Allowance(model) }

	// Only losing the client in mid-reply cancels. The request's own context
	// also ends with the response, when the backend may still be tidying up.
	ctx, hangUp := context.WithCancel(context.WithoutCancel(r.Context()))
	go func() {
		defer hangUp()
		defer body.release()
		if req.DryRun {
			reply.Finish(turn.StopEndTurn, nil)
		} else if err := s.backend.Respond(ctx, &req.Request, reply); err != nil {
			reply.Fail(turn.AsFailure(err, turn.Temporary))
		}
	}()
	if ended := out.relay(r.Context(), reply); !ended {
		hangUp()
	}
}

// A responder writes one reply to one client.
type responder struct {
	w         http.ResponseWriter
	encoder   *responses.Encoder
	stream    bool
	allowance func() turn.Allowance
	committed bool // the status line has gone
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
	if end != nil && end.Failure != nil && (!o.stream || !o.committed && len(events) == 1) {
		responses.Meter(o.w.Header(), o.allowance())
		writeFailureFor(o.w, end.Failure, o.encoder.Codex)
		return true
	}
	for _, event := range events {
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
		responses.Meter(header, o.allowance())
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
