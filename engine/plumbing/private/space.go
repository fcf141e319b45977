package private

import (
	"errors"
	"os"
	"syscall"
)

// minFree is less than the Grok CLI writes when it starts in a new home.
const minFree = 512 << 10

// IsFull reports whether an error says that a disk, or the user's share of it, is full.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// NearlyFull reports whether a folder's disk is known to have next to no room.
func NearlyFull(dir string) bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 { // some file systems give no figures
		return false
	}
	free := disk.Bavail
	if os.Geteuid() == 0 {
		free = disk.Bfree
	}
	return float64(free)*float64(disk.Bsize) < minFree
}
