//go:build linux && cgo && desktop

package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gateway/engine/control"
	"gateway/engine/records/crash"
)

func TestACrashAfterAStartAtLoginIsAnnouncedWithItsReport(t *testing.T) {
	d := startDesktop(t, 1, "app", "--at-login")
	d.check(d.app.Process.Signal(syscall.SIGABRT))
	report := filepath.Join(d.dir, crash.FileName)
	if got := d.notified(); !strings.HasPrefix(got, "Grok Gateway stopped unexpectedly") || !strings.Contains(got, report) {
		t.Errorf("the alert was %q", got)
	}
	if got := string(must(os.ReadFile(report))); !strings.Contains(got, "goroutine 1") {
		t.Errorf("the report is %q", got)
	}
}

func TestAFailureAtStartWithNoTerminalIsAnnounced(t *testing.T) {
	d := newDesktop(t, 1)
	defer must(d.socket.Serve(control.NewHub(nil)))() // a gateway with no menu bar
	if err := d.command().Run(); err == nil {
		t.Error("it exited with 0")
	}
	if got := d.notified(); !strings.HasPrefix(got, "Grok Gateway could not start: A gateway is already running") {
		t.Errorf("the alert was %q", got)
	}
}

func TestTheToolkitIsSilentInALocaleWithNoLanguage(t *testing.T) {
	d := newDesktop(t, 1)
	if got := string(must(d.command("--version").CombinedOutput())); !strings.HasPrefix(got, "gateway ") || strings.Count(got, "\n") != 1 {
		t.Errorf("it printed %q", got)
	}
}
