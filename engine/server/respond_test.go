package server

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/turn"
)

func TestTheStatusLineGoesWithTheFirstContent(t *testing.T) {
	serving(t, func(ctx context.Context, reply *turn.Reply) error {
		<-time.After(3 * time.Second)
		reply.Say(turn.Reasoning, "hm")
		<-ctx.Done()
		return nil
	}, func(s *site) {
		a := s.await(s.send(posting(admitted, streamed)))
		if a.until("event: response.reasoning_summary_text.delta") == "" || s.elapsed() != 3*time.Second {
			s.Errorf("status %d after %s", a.status, s.elapsed())
		}
	})
}

// The wait is longer than every read and write deadline, none of which may end it.
func answerLate(ctx context.Context, reply *turn.Reply) error {
	select {
	case <-time.After(10*time.Minute + time.Second):
		return sayHello(ctx, reply)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestASilentModelGivesAStatusAfter15SecondsAndThenDataHeartbeats(t *testing.T) {
	serving(t, answerLate, func(s *site) {
		a := s.await(s.send(posting(admitted, streamed)))
		if a.status != 200 || s.elapsed() != 15*time.Second {
			s.Errorf("status %d after %s", a.status, s.elapsed())
		}
		for line := ""; !strings.Contains(line, "response.completed"); {
			before := s.elapsed()
			line = a.until("data: ")
			if line == "" || s.elapsed()-before > heartbeatEvery {
				s.Fatalf("%q after a silence of %s", line, s.elapsed()-before)
			}
		}
	})
}

func TestAResponseThatIsNotStreamedWaitsAsLongAsItTakes(t *testing.T) {
	serving(t, answerLate, func(s *site) { s.expect(posting(admitted, plain), 200, "hello") })
}

func TestAFailureAfterContentEndsTheStreamAtOnce(t *testing.T) {
	serving(t, func(_ context.Context, reply *turn.Reply) error {
		reply.Say(turn.Assistant, "half")
		<-time.After(time.Second)
		return turn.ErrRateLimited
	}, func(s *site) {
		a := s.await(s.send(posting(admitted, streamed)))
		failed := a.until(`data: {"type":"response.failed"`)
		if rest, err := io.ReadAll(a.body); failed == "" || string(rest) != "\n" || err != nil || s.elapsed() != time.Second {
			s.Errorf("%q, then %q and %v after %s", failed, rest, err, s.elapsed())
		}
		s.expect(posting(admitted, plain), 429, "rate_limit")
	})
}

func TestOnlyLeavingBeforeTheEndCancels(t *testing.T) {
	for name, c := range map[string]struct {
		body, readUntil string
		produce         func(*turn.Reply)
		cancelled       bool
	}{
		"before the status": {streamed, "", func(*turn.Reply) {}, true},
		"not streamed":      {plain, "", func(r *turn.Reply) { r.Say(turn.Assistant, "a") }, true},
		"in mid-stream":     {streamed, "data: ", func(r *turn.Reply) { r.Say(turn.Assistant, "a") }, true},
		"after completed":   {streamed, `data: {"type":"response.completed"`, func(r *turn.Reply) { r.Finish(turn.StopEndTurn, nil) }, false},
	} {
		var cancelled chan bool
		serving(t, func(ctx context.Context, reply *turn.Reply) error {
			c.produce(reply)
			<-time.After(time.Second)
			cancelled <- ctx.Err() != nil
			return nil
		}, func(s *site) {
			cancelled = make(chan bool)
			conn := s.send(posting(admitted, c.body))
			if c.readUntil != "" {
				s.await(conn).until(c.readUntil)
			}
			synctest.Wait()
			conn.Close()
			if got := <-cancelled; got != c.cancelled {
				s.Errorf("%s: cancelled is %v", name, got)
			}
		})
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	var cancelled chan struct{}
	serving(t, func(ctx context.Context, reply *turn.Reply) error {
		reply.Say(turn.Assistant, "unread")
		<-ctx.Done()
		close(cancelled)
		return nil
	}, func(s *site) {
		cancelled = make(chan struct{})
		s.send(posting(admitted, streamed))
		<-cancelled
		if s.elapsed() != writeWait {
			s.Errorf("dropped after %s", s.elapsed())
		}
	})
}
