package clients

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Run starts the client in this process's place, so it returns only an error. A launch
// that needs tending runs as a child, and this process then ends just as the child did.
func (l Launch) Run() error {
	if l.Tend == nil {
		return fmt.Errorf("%s could not be run: %w", l.Program, syscall.Exec(l.Program, append([]string{l.Program}, l.Args...), l.Environ()))
	}
	ended, remarks := make(chan struct{}), make(chan []string)
	go func() { remarks <- l.Tend(ended) }()
	status, err := l.runChild()
	close(ended)
	for _, remark := range <-remarks {
		fmt.Fprintln(os.Stderr, remark)
	}
	if err != nil {
		return fmt.Errorf("%s could not be run: %w", l.Program, err)
	}
	exitAs(status)
	return nil
}

// passedOn are the signals that would end this process and leave the child.
var passedOn = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}

func (l Launch) runChild() (syscall.WaitStatus, error) {
	signals := make(chan os.Signal, len(passedOn))
	// One that is ignored, as under nohup, must stay so for the child.
	signal.Notify(signals, slices.DeleteFunc(slices.Clone(passedOn), signal.Ignored)...)
	// Linux ties the child to the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.Command(l.Program, l.Args...) //nolint:noctx // only a signal ends it
	cmd.Env, cmd.SysProcAttr = l.Environ(), tiedToParent()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have ended
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.Sys().(syscall.WaitStatus), nil
}

func exitAs(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	// Go would answer any other signal with a dump of its own.
	if s := status.Signal(); slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL}, s) {
		signal.Reset(s)
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // another thread may be the one to receive it
	}
	os.Exit(128 + int(status.Signal()))
}
