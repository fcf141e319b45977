// Package pause is the user's Pause, which stops all work until it is lifted.
package pause

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A Switch lasts across restarts, as a file in the state folder.
type Switch struct {
	mu      sync.Mutex // guards both
	paused  bool
	running map[*work]bool
}

// work is one request that may be spending.
type work struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

func markerPath(stateDir string) string { return filepath.Join(stateDir, "paused") }

// Load counts a file that cannot be looked at as a pause.
func (s *Switch) Load(stateDir string) {
	_, err := os.Lstat(markerPath(stateDir))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused = !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// IsPaused reports whether the pause is on.
func (s *Switch) IsPaused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused
}

// Begin returns a context that a pause cancels, unless there is a pause already.
func (s *Switch) Begin(ctx context.Context) (_ context.Context, finish func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused {
		return ctx, func() {}, turn.ErrPaused
	}
	w := &work{done: make(chan struct{})}
	ctx, w.cancel = context.WithCancelCause(ctx)
	if s.running == nil {
		s.running = map[*work]bool{}
	}
	s.running[w] = true
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, w)
		w.cancel(nil)
		close(w.done)
	}, nil
}

// Pause returns once all work has stopped. It holds even if it cannot be stored.
func (s *Switch) Pause(stateDir string) error {
	s.mu.Lock()
	s.paused = true
	stopping := slices.Collect(maps.Keys(s.running))
	s.mu.Unlock()
	for _, w := range stopping {
		w.cancel(turn.ErrPaused)
	}
	err := private.MakeDir(stateDir)
	if err == nil {
		err = private.WriteFile(markerPath(stateDir), nil)
	}
	for _, w := range stopping {
		<-w.done
	}
	if err != nil {
		return fmt.Errorf("the pause will not outlast a restart: %w", err)
	}
	return nil
}

// Unpause lifts the pause.
func (s *Switch) Unpause(stateDir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.Remove(markerPath(stateDir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.paused = false
	return nil
}
