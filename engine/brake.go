package engine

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

// A brake is the user's Pause. It lasts across restarts, as a file in the state folder.
type brake struct {
	mu      sync.Mutex // guards both
	paused  bool
	running map[*work]bool
}

// work is one request that may be spending.
type work struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

func pausePath(stateDir string) string { return filepath.Join(stateDir, "paused") }

// load counts a file that cannot be looked at as a pause.
func (b *brake) load(stateDir string) {
	_, err := os.Lstat(pausePath(stateDir))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paused = !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func (b *brake) isPaused() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.paused
}

// admit returns a context that a pause cancels, unless there is a pause already.
func (b *brake) admit(ctx context.Context) (_ context.Context, finish func(), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.paused {
		return ctx, func() {}, turn.ErrPaused
	}
	w := &work{done: make(chan struct{})}
	ctx, w.cancel = context.WithCancelCause(ctx)
	if b.running == nil {
		b.running = map[*work]bool{}
	}
	b.running[w] = true
	return ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.running, w)
		w.cancel(nil)
		close(w.done)
	}, nil
}

// pause returns once all work has stopped. It holds even if it cannot be stored.
func (b *brake) pause(stateDir string) error {
	b.mu.Lock()
	b.paused = true
	stopping := slices.Collect(maps.Keys(b.running))
	b.mu.Unlock()
	for _, w := range stopping {
		w.cancel(turn.ErrPaused)
	}
	err := private.MakeDir(stateDir)
	if err == nil {
		err = private.WriteFile(pausePath(stateDir), nil)
	}
	for _, w := range stopping {
		<-w.done
	}
	if err != nil {
		return fmt.Errorf("the pause will not outlast a restart: %w", err)
	}
	return nil
}

func (b *brake) unpause(stateDir string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := os.Remove(pausePath(stateDir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	b.paused = false
	return nil
}
