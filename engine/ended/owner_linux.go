package ended

import (
	"bytes"
	"fmt"
	"hash/crc32"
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
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return fmt.Sprintf("%s%010d", fields[ticks], crc32.ChecksumIEEE(boot)), nil
}
