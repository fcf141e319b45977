package grok

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"gateway/engine/turn"
)

// writeWait is how long the CLI may leave its input unread.
const writeWait = 10 * time.Second

// A Process is a running CLI with all its descendants.
type Process struct {
	program File // as it was just before it started
	home    Home
	stdin   *os.File
	stdout  *output
	pid     int
	done    chan struct{}
	err     error // how it exited; set before done closes

	killed       sync.Once
	refreshStuck atomic.Bool // a wait for a refresh has run out
}

type launch struct {
	args       []string
	env        []string
	withStderr bool // it carries provider text, so it is dropped unless asked for
}

func (w *Workspace) start(l launch) (*Process, error) {
	w.cli.dropStaleCopy()
	program, err := w.cli.Find()
	if err != nil {
		return nil, err
	}
	workDir := w.cli.Home.workDir(w.id)
	if err := errors.Join(os.MkdirAll(workDir, 0o700), os.MkdirAll(w.emptyHome(), 0o700), os.MkdirAll(w.emptyPath(), 0o700)); err != nil {
		return nil, w.cli.Home.unusable(err)
	}
	cmd := exec.Command(program, l.args...) //nolint:noctx // Kill ends the whole group
	cmd.Dir, cmd.Env = workDir, append(w.environment(program), l.env...)
	p := &Process{program: FileAt(program), home: w.cli.Home, done: make(chan struct{})}
	if err := p.spawn(cmd, l.withStderr); err != nil {
		return nil, turn.ErrCLIUnfit.Saying("The Grok CLI could not be run (%v).", err)
	}
	return p, nil
}

func (p *Process) spawn(cmd *exec.Cmd, withStderr bool) error {
	theirIn, ourIn, errIn := os.Pipe()
	ourOut, theirOut, errOut := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	p.stdin, p.stdout = ourIn, &output{file: ourOut}
	cmd.Stdin, cmd.Stdout = theirIn, theirOut
	if withStderr {
		cmd.Stderr = theirOut
	}
	// A session of its own gives it a group to kill and no terminal to hang on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	err := errors.Join(errIn, errOut)
	if err == nil {
		started := make(chan error)
		go p.supervise(cmd, started)
		err = <-started
	}
	if err != nil {
		p.closePipes()
	}
	return err
}

func (p *Process) supervise(cmd *exec.Cmd, started chan<- error) {
	defer close(p.done)
	if err := cmd.Start(); err != nil {
		started <- err
		return
	}
	p.pid = cmd.Process.Pid
	dismiss, err := guard(p.pid)
	if err != nil {
		p.signal()
	}
	started <- err
	p.err = cmd.Wait()
	p.signal()
	p.stdout.drain()
	if dismiss != nil {
		dismiss()
	}
}

// guard starts a shell that kills the group the moment we die. Left to itself
// the CLI lingers for two seconds, takes its dropped tool calls for failures,
// and spends a model call on them.
func guard(group int) (dismiss func(), err error) {
	shell := exec.Command("/bin/sh", "-c", `read _; kill -9 "-$0"`, strconv.Itoa(group)) //nolint:noctx // ended by dismiss
	shell.Dir, shell.Env, shell.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err = shell.StdinPipe(); err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, err
	}
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
	}, nil
}

func (p *Process) signal() {
	p.killed.Do(func() {
		release := p.holdRefreshes()
		defer release()
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
	})
}

func (p *Process) Read(b []byte) (int, error) { return p.stdout.Read(b) }

func (p *Process) Write(b []byte) (int, error) {
	_ = p.stdin.SetWriteDeadline(time.Now().Add(writeWait))
	return p.stdin.Write(b)
}

// Kill ends the CLI and its descendants, and leaves what it has printed to be read.
func (p *Process) Kill() {
	select {
	case <-p.done: // the number may be someone else's by now
	default:
		p.signal()
	}
}

// Wait returns once the CLI has exited, with an error unless it did so cleanly.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Close kills the CLI, and returns once it is gone. It may be called again, and
// from any goroutine.
func (p *Process) Close() {
	p.Kill()
	<-p.done
	p.closePipes()
}

func (p *Process) closePipes() {
	_ = p.stdin.Close()
	p.stdout.close()
}
