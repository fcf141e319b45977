package private

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFoldersAndFilesAreClosedToOthers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "home")
	file := filepath.Join(dir, "file")
	must(t, os.Mkdir(dir, 0o755))
	must(t, os.WriteFile(file, nil, 0o644))
	must(t, MakeDir(dir))
	must(t, WriteFile(file, []byte("x")))
	for path, want := range map[string]os.FileMode{dir: 0o700, file: 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
		}
	}
}

func TestWriteGoesThroughALinkEvenToAMissingFile(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("target", link))
	for _, text := range []string{"first", "second"} {
		must(t, WriteFile(link, []byte(text)))
		if data, _ := os.ReadFile(filepath.Join(dir, "target")); string(data) != text {
			t.Errorf("the target holds %q, want %q", data, text)
		}
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	err := WriteFile(filepath.Join(dir, "folder"), []byte("x"))
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Errorf("got %v and left %v", err, left)
	}
}

func TestReadTellsMissingFromEmptyFromAPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("empty", nil, 0o600))
	must(t, syscall.Mkfifo("pipe", 0o600))
	if data, err := ReadFile("missing"); data != nil || err != nil {
		t.Errorf("missing: %q, %v", data, err)
	}
	if data, err := ReadFile("empty"); data == nil || err != nil {
		t.Errorf("empty: %q, %v", data, err)
	}
	if _, err := ReadFile("pipe"); !errors.Is(err, ErrNotRegular) {
		t.Errorf("pipe: %v", err)
	}
}

func TestSweepLooksWhereALinkLeads(t *testing.T) {
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
	temp := target + ".99999999.0123456789ab.tmp"
	must(t, os.Symlink(target, link))
	must(t, os.WriteFile(temp, nil, 0o600))
	must(t, os.Chtimes(temp, time.Time{}, time.Now().Add(-time.Hour)))
	SweepTemps(link)
	if _, err := os.Stat(temp); err == nil {
		t.Error("the temporary file is still there")
	}
}

func TestALockHasOneHolderAndPassesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	synctest.Test(t, func(t *testing.T) {
		unlock, err := TryLock(path)
		must(t, err)
		if _, err := TryLock(path); !errors.Is(err, ErrLocked) {
			t.Errorf("a second holder got %v", err)
		}
		time.AfterFunc(LockWait-time.Second, unlock)
		unlockAgain, err := Lock(t.Context(), path)
		must(t, err)
		unlockAgain()
	})
}

func TestAPathHasOneNameBeforeAndAfterItExists(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	link, want := filepath.Join(dir, "link"), filepath.Join(dir, "real", "a", "b")
	must(t, os.Symlink("real", link))
	before := Resolve(filepath.Join(link, "a", "b"))
	must(t, os.MkdirAll(want, 0o700))
	if after := Resolve(filepath.Join(link, "a", "b")); before != want || after != want {
		t.Errorf("got %s and then %s, want %s", before, after, want)
	}
}
