package groktest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "GROKTEST_ISOLATED"

// isolate runs this program again in a network namespace that has loopback
// alone, with mounts of its own, and exits with its status. It returns in that second run, and also
// when the system allows no such namespace.
func isolate() {
	if os.Getenv(isolatedVariable) != "" {
		raiseLoopback()
		return
	}
	again := exec.Command("/proc/self/exe", os.Args[1:]...)
	again.Args[0], again.Env = os.Args[0], append(os.Environ(), isolatedVariable+"=1")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	runtime.LockOSThread() // the death signal follows the thread
	if again.Start() == nil {
		_ = again.Wait()
		if again.ProcessState.ExitCode() != noNamespace {
			os.Exit(again.ProcessState.ExitCode())
		}
	}
}

// MemoryDisk mounts a tmpfs on a folder until a test ends, and reports whether the system allowed it.
func MemoryDisk(t interface{ Cleanup(func()) }, dir string, megabytes int) bool {
	if os.Getenv(isolatedVariable) == "" || unix.Mount("memory", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=700", megabytes)) != nil {
		return false
	}
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	return true
}

// noNamespace is the second run's status when it may not use its namespace.
const noNamespace = 77

func raiseLoopback() {
	socket, _ := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	if unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request) != nil {
		os.Exit(noNamespace)
	}
	_ = unix.Close(socket)
}
