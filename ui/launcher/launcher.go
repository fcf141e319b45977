// Package launcher runs the window as a child process, one at most, and passes
// it intents on its standard input. The graphics toolkit then costs nothing
// while the window is closed, and its crash cannot end a conversation.
package launcher

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"gateway/ui/intent"
)

// exitWait is how long a child has to leave once its input is closed.
const exitWait = 2 * time.Second

// A Launcher owns the child.
type Launcher struct {
	command []string
	stderr  io.Writer
	report  func(error)

	intents chan intent.Intent
	cancel  context.CancelFunc
	running sync.WaitGroup
	failed  atomic.Bool
}

// New returns a launcher of a command. Report is told when the child cannot
// start, or crashes.
func New(command []string, stderr io.Writer, report func(error)) *Launcher {
	ctx, cancel := context.WithCancel(context.Background())
	l := &Launcher{command: command, stderr: stderr, report: report, intents: make(chan intent.Intent, 16), cancel: cancel}
	l.running.Go(func() {
		for {
			select {
			case first := <-l.intents:
				if err := l.runChild(ctx, first); err != nil && ctx.Err() == nil {
					l.failed.Store(true)
					l.report(err)
				}
			case <-ctx.Done():
				return
			}
		}
	})
	return l
}

// Show gives the window an intent, and starts it if need be. It never waits.
func (l *Launcher) Show(i intent.Intent) {
	select {
	case l.intents <- i:
	default: // the window has stopped reading
	}
}

// Failed reports whether the last child ended badly, with none started since.
func (l *Launcher) Failed() bool { return l.failed.Load() }

// Close returns once the child has gone.
func (l *Launcher) Close() {
	l.cancel()
	l.running.Wait()
}

func (l *Launcher) runChild(ctx context.Context, first intent.Intent) error {
	child := exec.CommandContext(ctx, l.command[0], l.command[1:]...)
	input, err := child.StdinPipe()
	if err != nil {
		return err
	}
	child.Stderr, child.Cancel, child.WaitDelay = l.stderr, input.Close, exitWait
	if err := child.Start(); err != nil {
		return err
	}
	l.failed.Store(false)
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	encoder := jsontext.NewEncoder(input, jsontext.AllowInvalidUTF8(true))
	_ = json.MarshalEncode(encoder, first) // a child that cannot take it says why by its exit
	for {
		select {
		case next := <-l.intents:
			if json.MarshalEncode(encoder, next) != nil { // it was being closed just then
				l.Show(next)
				return <-exited
			}
		case err := <-exited:
			return err
		}
	}
}

// Intents is the child's end. The channel closes with the input, which is how
// the child learns that the app has gone.
func Intents(input io.Reader) <-chan intent.Intent {
	intents := make(chan intent.Intent)
	go func() {
		defer close(intents)
		for decoder := jsontext.NewDecoder(input); ; {
			var i intent.Intent
			if json.UnmarshalDecode(decoder, &i) != nil {
				return
			}
			intents <- i
		}
	}()
	return intents
}
