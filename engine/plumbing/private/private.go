// Package private keeps files that only their owner may read, and that other
// processes may be using at the same moment.
package private

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// LockWait is how long Lock waits for another holder.
const LockWait = 5 * time.Second

// ErrLocked reports that someone else holds a lock.
var ErrLocked = errors.New("another process holds the lock")

// MakeDir creates a folder if need be, and closes it to everyone else.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, 0o700) //nolint:gosec // a folder needs its execute bit
}

// WriteFile replaces a file in one step, so that a reader or a crash finds
// either the old content or the new. A symbolic link stays a link.
func WriteFile(path string, data []byte) error { return replace(path, data, (*os.File).Sync) }

// WriteFileQuickly is WriteFile without the wait for the disk. After a loss of
// power, the file may be old or empty.
func WriteFileQuickly(path string, data []byte) error {
	return replace(path, data, func(*os.File) error { return nil })
}

func replace(path string, data []byte, sync func(*os.File) error) error {
	path = linkTarget(path)
	var nonce [6]byte
	rand.Read(nonce[:])
	temp := fmt.Sprintf("%s.%d.%x.tmp", path, os.Getpid(), nonce)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, sync(f), f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// maxLinks ends the walk along links that lead in a circle.
const maxLinks = 40

// Append adds to a file, and makes it and its folder if need be.
func Append(path string, data []byte) error {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		f, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// linkTarget follows links even to a file that does not exist yet.
func linkTarget(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// ReadFile reads a file that need not exist: a missing one gives nil.
func ReadFile(path string) ([]byte, error) {
	// Opening a FIFO would block, so look first.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	return os.ReadFile(path)
}

// ErrNotRegular reports a folder, device or pipe where a file belongs.
var ErrNotRegular = errors.New("not a regular file")

var tempName = regexp.MustCompile(`^(.+)\.(\d+)\.[0-9a-f]{12}\.tmp$`)

// SweepTemps removes what interrupted calls of WriteFile left beside path:
// files over a minute old whose writer is no longer running.
func SweepTemps(path string) {
	path = linkTarget(path)
	dir, name := filepath.Dir(path), filepath.Base(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		match := tempName.FindStringSubmatch(entry.Name())
		if match == nil || match[1] != name {
			continue
		}
		pid, _ := strconv.Atoi(match[2])
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > time.Minute && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Lock takes the lock at path, against goroutines and processes alike. The
// lock file must never be deleted: that would let a second holder in.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return wait(ctx, flock.New(path), (*flock.Flock).TryLockContext)
}

// Share is Lock for any number of holders at once, on a file that another program makes.
func Share(path string) (unlock func(), err error) {
	return wait(context.Background(), flock.New(path, flock.SetFlag(os.O_RDONLY)), (*flock.Flock).TryRLockContext)
}

func wait(ctx context.Context, lock *flock.Flock, take func(*flock.Flock, context.Context, time.Duration) (bool, error)) (func(), error) {
	ctx, cancel := context.WithTimeout(ctx, LockWait)
	defer cancel()
	held, err := take(lock, ctx, 2*time.Millisecond)
	if ctx.Err() != nil {
		err = nil
	}
	return release(lock, held, err)
}

// Guard takes the lock that lies beside a file, in a folder that it makes private.
func Guard(ctx context.Context, file string) (unlock func(), err error) {
	if err := MakeDir(filepath.Dir(file)); err != nil {
		return nil, err
	}
	return Lock(ctx, file+".lock")
}

// TryLock is Lock without the wait.
func TryLock(path string) (unlock func(), err error) {
	lock := flock.New(path)
	held, err := lock.TryLock()
	return release(lock, held, err)
}

func release(lock *flock.Flock, held bool, err error) (func(), error) {
	if held {
		return func() { _ = lock.Unlock() }, nil
	}
	if err == nil {
		err = &fs.PathError{Op: "lock", Path: lock.Path(), Err: ErrLocked}
	}
	return nil, err
}

// Resolve follows the symbolic links in as much of a path as exists, so that
// every process arrives at one name for it, before and after it is created.
func Resolve(path string) string {
	missing := ""
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
			break
		}
		path = linkTarget(path)
		path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
	}
	return filepath.Join(path, missing)
}
