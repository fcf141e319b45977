// Package crash keeps a private file of the gateway's own panics, whether they
// ended one conversation or the whole program.
package crash

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// FileName is the file's name in the state folder. It is empty until a crash.
const FileName = "crash.log"

// maxBytes is many crashes. A file past it starts afresh.
const maxBytes = 1 << 20

// file is one for the process, as the runtime's own crash output is.
var file atomic.Pointer[os.File]

// Watch sends the report of any crash from now on to a state folder.
func Watch(stateDir string) error {
	path, flags := filepath.Join(stateDir, FileName), os.O_WRONLY|os.O_APPEND|os.O_CREATE
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		flags |= os.O_TRUNC
	}
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	if old := file.Swap(f); old != nil {
		_ = old.Close()
	}
	return debug.SetCrashOutput(f, debug.CrashOptions{})
}

// Recover is for deferring. It stops a panic, writes down where it happened, and
// calls then.
func Recover(then func()) {
	value := recover()
	if value == nil {
		return
	}
	what := fmt.Sprintf("%T", value) // any value but the runtime's may hold conversation text
	if err, ok := value.(runtime.Error); ok {
		what = err.Error()
	}
	_, _ = fmt.Fprintf(cmp.Or(file.Load(), os.Stderr), "%s: recovered from %s\n\n%s\n", time.Now().Format(time.RFC3339), what, debug.Stack())
	then()
}

// Last returns the file in a state folder and the time of its latest crash,
// which is zero if there has been none.
func Last(stateDir string) (path string, at time.Time) {
	path = filepath.Join(stateDir, FileName)
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		at = info.ModTime()
	}
	return path, at
}
