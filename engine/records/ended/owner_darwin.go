package ended

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB in <sys/proc.h>.
const zombie = 5

// startTime is the time that the kernel stored when the process started, which
// does not move when the clock is set.
func startTime(pid int) (string, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return "", err
	}
	if info.Proc.P_stat == zombie {
		return "", errExited
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), nil
}
