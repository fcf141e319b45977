package ended

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
)

// startTime is the clock ticks from boot to the process's start, followed by a
// number for the boot. Unlike a wall-clock time, it does not move when the
// clock is set.
func startTime(pid int) (string, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", err
	}
	// The command name ahead of these fields may itself hold spaces and brackets.
	const state, ticks = 0, 19
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= ticks || string(fields[state]) == "Z" {
		return "", errExited
	}
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err // a guess would make a running owner look like another process
	}
	return fmt.Sprintf("%s%010d", fields[ticks], crc32.ChecksumIEEE(boot)), nil
}
