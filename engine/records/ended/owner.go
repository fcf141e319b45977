package ended

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// An owner is "<pid>:<start time>". The start time tells a process from a later
// one with the same number.
type owner string

var self = sync.OnceValue(func() owner {
	started, _ := startTime(os.Getpid())
	return owner(fmt.Sprintf("%d:%s", os.Getpid(), started))
})

var errExited = errors.New("the process has exited")

func (o owner) running() bool {
	if o == self() {
		return true
	}
	number, started, _ := strings.Cut(string(o), ":")
	pid, err := strconv.Atoi(number)
	if err != nil || pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	actual, err := startTime(pid)
	if err != nil || started == "" { // in doubt, a process counts as running
		return !errors.Is(err, errExited)
	}
	return actual == started
}
