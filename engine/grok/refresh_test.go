package grok

import (
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/plumbing/private"
)

func TestTheWaitForARefreshIsAsLongAsItTakesAndBounded(t *testing.T) {
	for refresh, want := range map[time.Duration]time.Duration{0: 0, time.Second: time.Second, time.Hour: private.LockWait} {
		synctest.Test(t, func(t *testing.T) {
			p := &Process{home: Home(t.TempDir())}
			unlock, err := private.TryLock(p.home.refreshLockPath())
			must(t, err)
			defer unlock()
			defer time.AfterFunc(refresh, unlock).Stop()
			synctest.Wait()
			start := time.Now()
			for range 3 { // a cancel, a close and a kill, none of which waits for another
				defer p.holdRefreshes()()
			}
			if waited := time.Since(start).Round(100 * time.Millisecond); waited != want {
				t.Errorf("for a refresh of %v it waited %v", refresh, waited)
			}
		})
	}
}
