package crash

import (
	"bytes"
	"os"
	"testing"
)

func TestAPanicIsStoppedAndWrittenDownWithoutItsText(t *testing.T) {
	dir := t.TempDir()
	if err := Watch(dir); err != nil {
		t.Fatal(err)
	}
	if _, at := Last(dir); !at.IsZero() {
		t.Error("a crash is reported before there was one")
	}
	recovered := false
	func() {
		defer Recover(func() { recovered = true })
		panic("SECRET")
	}()
	path, at := Last(dir)
	report, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if !recovered || at.IsZero() || info.Mode().Perm() != 0o600 || !bytes.Contains(report, []byte("crash_test.go")) || bytes.Contains(report, []byte("SECRET")) {
		t.Errorf("recovered is %v, and the file has mode %v and holds\n%s", recovered, info.Mode(), report)
	}
}
