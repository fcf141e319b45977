package oneshot

import (
	"context"
	"errors"
	"io"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

const (
	// startWait is how long the CLI may take to show a sign of life.
	startWait = 30 * time.Second
	// batchWait lets the CLI finish printing a batch that it has begun to call.
	batchWait = 100 * time.Millisecond
)

// run feeds the CLI's output to s.
func run(ctx context.Context, cli grok.CLI, spec grok.Spec, message []turn.Part, schema string, s *stream) error {
	if err := cli.PassGate(ctx); err != nil {
		return err
	}
	workspace, err := cli.Scratch(ctx)
	if err != nil {
		return err
	}
	defer workspace.Discard()
	host, err := toolhost.Start(s.catalog)
	if err != nil {
		return err
	}
	defer host.Close()
	process, err := workspace.Print(spec, host, message, schema)
	if err != nil {
		return err
	}
	defer process.Close()
	s.Process = process

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	printed, watched := make(chan struct{}, 1), make(chan progress, 1)
	go func() {
		watched <- watch(ctx, host.Listed(), printed, host.Calls())
		process.Kill()
	}()
	err = feed(s, process, printed)
	cancel()
	got := <-watched
	if got == called && err == nil && !s.finished {
		s.Inferred = true // whatever became of the output
		return s.stoppedAtCalls(workspace.LastUsage(process))
	}
	return s.ended(got, err)
}

// ended says how a run went that did not stop at its calls, and books a model call
// that was cut off.
func (s *stream) ended(got progress, err error) error {
	switch {
	case s.finished:
		return err
	case err != nil:
	case got == started || s.Started:
		err = turn.ErrCLIQuit
	default:
		err = turn.ErrCLINoStart
	}
	s.Inferred = s.Inferred || got == called
	// The CLI goes to the model as soon as it has read the tools.
	calling := s.calling || got != silent && s.spend.Calls == 0
	if calling && (s.writing || !turn.AsFailure(err, turn.ErrCLIQuit).Unspent()) {
		s.spend.Calls++
	}
	return err
}

// feed returns when the stream fails or finishes, or the output ends.
func feed(s *stream, output io.Reader, printed chan<- struct{}) error {
	for line, err := range acp.Lines(output) {
		if errors.Is(err, acp.ErrInvalidStream) {
			return turn.ErrInvalidStream
		} else if err != nil {
			break
		}
		select {
		case printed <- struct{}{}:
		default:
		}
		if err := s.Read(line); err != nil || s.finished {
			return err
		}
	}
	return nil
}

// progress is how far a CLI got.
type progress uint8

const (
	silent progress = iota
	started
	called
)

// watch returns when the CLI should be stopped. It prints nothing, not even its
// init frame, until the model answers, and does not end a message while that
// message's calls are held. So the endpoint, which never answers a call, is
// what shows that it has started and that it has finished.
func watch(ctx context.Context, listed, printed <-chan struct{}, calls <-chan *toolhost.Call) progress {
	state, timer := silent, time.NewTimer(startWait)
	defer timer.Stop()
	for {
		select {
		case <-listed:
			listed = nil
		case <-printed:
		case <-calls:
			state = called
		case <-timer.C:
			return state
		case <-ctx.Done():
			return state
		}
		state = max(state, started)
		if state == called {
			timer.Reset(batchWait)
		} else {
			timer.Reset(grok.SilenceLimit)
		}
	}
}
