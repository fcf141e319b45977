// Package lookout runs a command if this process dies without warning, since a
// process that has crashed can tell nobody itself.
package lookout

import (
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// script waits for a line, and runs its arguments if its input ends with none.
const script = `read -r line || exec "$@"`

// Post starts a shell that waits on a pipe from this process. Dismiss sends it
// away, and may be called more than once.
func Post(command []string) (dismiss func(), err error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", script, "lookout"}, command...)...) //nolint:noctx // it is meant to outlive us
	// At the end of a launch agent, launchd kills the rest of its process group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		_, _ = io.WriteString(pipe, "\n")
		_ = shell.Wait()
	}), nil
}
