package groktest

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"gateway/engine/grok/scripted"
)

var lastPort atomic.Int32

// FreeAddress returns a loopback address that nothing listens on. Its port is
// below those that the system hands out by itself, so it stays free.
func FreeAddress() string {
	lastPort.CompareAndSwap(0, int32(10_000+os.Getpid()%40*300))
	for {
		address := fmt.Sprintf("127.0.0.1:%d", lastPort.Add(1))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil && address != scripted.FirstPartyAddress {
			return address
		}
	}
}

// Processes lists the CLIs that hold a session or a one-shot run in a Grok home.
func Processes(home string) []int {
	table, _ := exec.Command("ps", "-axww", "-o", "pid=,args=").Output()
	var pids []int
	for row := range strings.Lines(string(table)) {
		if fields := strings.Fields(row); strings.Contains(row, home+"/gateway/run/") && slices.Contains(fields, "-m") {
			pid, _ := strconv.Atoi(fields[0])
			pids = append(pids, pid)
		}
	}
	return pids
}

// Running reports whether a process exists and has not exited.
func Running(pid int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

// FilesHolding lists the files under root that contain a text, by their paths
// from there. It passes over Codex's own folder.
func FilesHolding(root, text string) (found []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "/.codex/") {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				found = append(found, strings.TrimPrefix(path, root))
			}
		}
		return nil
	})
	return found
}
