package control

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestASlowWatcherBlocksNoChangeAndThenSeesOnlyTheLatest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var version atomic.Int64
		h := NewHub(func() Status { return Status{Version: strconv.FormatInt(version.Load(), 10)} })
		ctx, cancel := context.WithCancel(t.Context())
		shown, done := make(chan string), make(chan error)
		go func() { done <- h.Watch(ctx, func(s Status) { shown <- s.Version }) }()
		synctest.Wait() // the watcher is now stuck in show
		for range 1000 {
			version.Add(1)
			h.Changed()
		}
		got := []string{<-shown, <-shown}
		cancel()
		if err := <-done; !slices.Equal(got, []string{"0", "1000"}) || !errors.Is(err, context.Canceled) {
			t.Errorf("saw %q, then %v", got, err)
		}
	})
}
