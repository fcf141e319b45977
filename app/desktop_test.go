//go:build linux && cgo && desktop

package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/scripted"
)

func TestTheRealTrayShowsASessionAndActsOnClicks(t *testing.T) {
	d := startDesktop(t, 2)
	d.await(scripted.Email)
	d.converse("my_api")
	d.await("1 of 2 sessions, 1 free")
	d.await("my__api: Hello. — idle")
	d.await("grok-4.7 · closes in")

	d.click("End Session")
	d.await("0 of 2 sessions, 2 free")

	d.click("Keep Conversations Resumable")
	d.awaitStatus(func(s control.Status) bool { return s.Providers[0].Mode == control.Live })
	d.click("Launch at Login")
	d.awaitStatus(func(s control.Status) bool { return s.LaunchAtLogin })
	if _, err := os.Stat(filepath.Join(d.dir, ".config/autostart/grok-gateway.desktop")); err != nil {
		t.Error(err)
	}

	d.click("Quit")
	if err := d.app.Wait(); err != nil {
		t.Errorf("after Quit: %v", err)
	}
}

func TestARefusalForCapacityReachesTheMenuAndTheDesktop(t *testing.T) {
	d := startDesktop(t, 1)
	d.setSessions(control.Live, 1)
	d.converse("first")
	d.converse("second")
	d.await("⚠ Refused: every session is in use")
	if got := d.notified(); !strings.HasPrefix(got, "Refused: every session is in use") {
		t.Errorf("the notification was %q", got)
	}
}

func TestTheMenuFollowsTheSettingsThroughAMistakeAndASecondAccount(t *testing.T) {
	d := startDesktop(t, 2)
	path := filepath.Join(d.dir, "config.json")
	good := string(must(os.ReadFile(path)))
	d.check(os.WriteFile(path, []byte("{"), 0o600))
	_, _ = control.Reload.Call(t.Context(), d.socket, control.None{})
	d.await("The settings file has a mistake")

	second := fmt.Sprintf(`, {"id": "work", "label": "Work", "type": "grok-subscription", "grokPath": %q, "grokHome": %q}]}`,
		filepath.Join(d.dir, "grok"), filepath.Join(d.dir, "work"))
	d.check(os.WriteFile(path, []byte(strings.TrimSuffix(good, "]}")+second), 0o600))
	d.click("Try Again")
	d.await("Work: Not signed in")
}

func (d *desktop) setSessions(mode control.Mode, slots int) {
	must(control.SetSessions.Call(d.Context(), d.socket, control.SessionSettings{
		Sessions: control.Sessions{Mode: mode, Max: slots, ParkMinutes: 30, ToolWaitMinutes: 25},
	}))
}

// BenchmarkDesktop reports the app's memory and CPU over an idle stretch, and
// how long a change takes from being asked for to being read from the menu.
func BenchmarkDesktop(b *testing.B) {
	for _, sessions := range []int{0, 1, 16} {
		b.Run(fmt.Sprintf("sessions=%d", sessions), func(b *testing.B) {
			d := startDesktop(b, 16)
			for i := range sessions {
				d.converse(fmt.Sprint("project-", i))
			}
			d.await(fmt.Sprintf("%d of 16", sessions))
			const settle, idle = 2 * time.Second, 20 * time.Second
			time.Sleep(settle)
			before := d.cpuTime()
			time.Sleep(idle)
			busy, resident, own := d.cpuTime()-before, d.mebibytes("VmRSS:"), d.mebibytes("RssAnon:")

			var delays []time.Duration
			for b.Loop() {
				slots, start := 15+len(delays)%2, time.Now()
				d.setSessions(control.Resumable, slots)
				d.await(fmt.Sprintf("%d of %d sessions", sessions, slots))
				delays = append(delays, time.Since(start))
				time.Sleep(100 * time.Millisecond) // changes that come faster are merged
			}
			slices.Sort(delays)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(resident, "idle-MiB")
			b.ReportMetric(own, "idle-private-MiB")
			b.ReportMetric(100*busy.Seconds()/idle.Seconds(), "idle-%CPU")
			b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms-to-menu")
			b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms-to-menu")
		})
	}
}

func (d *desktop) cpuTime() (total time.Duration) {
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", d.app.Process.Pid))) {
		total += time.Duration(must(strconv.ParseInt(strings.Fields(string(must(os.ReadFile(thread))))[0], 10, 64)))
	}
	return total
}

func (d *desktop) mebibytes(field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", d.app.Process.Pid)))), field)
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}
