package control

import (
	"context"
	"testing"
	"time"

	"gateway/engine/turn"
)

func TestAClosingTimeFromTheSocketIsOnTheClockThatStopsInSleep(t *testing.T) {
	sent := time.Now().Add(time.Hour).Round(0)
	s := newSocket(t)
	serve(t, s, NewHub(func() Status {
		return Status{Providers: []Provider{{Sessions: []Session{{State: turn.Thinking}, {State: turn.Idle, ClosesAt: &sent}}}}}
	}))
	var got time.Time
	ctx, done := context.WithCancel(t.Context())
	_ = s.Watch(ctx, func(status Status) {
		got = *status.Providers[0].Sessions[1].ClosesAt
		done()
	})
	if monotonic := got != got.Round(0); !monotonic || !got.Equal(sent) { // Equal would not see the difference
		t.Errorf("got %v, want %v with a monotonic reading", got, sent)
	}
}
