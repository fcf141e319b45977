//go:build linux && cgo && desktop

package app_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
)

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	dir := must(os.MkdirTemp("", "gateway-desktop"))
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "gateway")
	m.Run()
}

// program is the desktop build, once build has made it.
var program string

// build follows the test in using the race detector or not, so that the two share
// one compilation of Fyne.
var build = sync.OnceValues(func() ([]byte, error) {
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return exec.Command("go", "build", fmt.Sprint("-race=", race), "-tags", "desktop", "-ldflags", "-w", "-o", program, "gateway").CombinedOutput()
})

// A desktop is the real app on a bus of its own, where the test plays the panel
// and the notification server. There is no display, so the window stays closed.
type desktop struct {
	testing.TB
	dir, address  string
	app           *exec.Cmd
	bus           *dbus.Conn
	busAddress    string
	socket        control.Socket
	menu          dbus.BusObject
	signals       chan *dbus.Signal
	notifications chan string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startDesktop(t testing.TB, slots int, args ...string) *desktop {
	d := newDesktop(t, slots)
	d.app = d.command(args...)
	d.app.Stderr = d.Output()
	d.start(d.app)
	d.menu = d.bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.app.Process.Pid), "/StatusNotifierItem/menu")
	d.await("88% left")
	return d
}

// newDesktop has all but the app running.
func newDesktop(t testing.TB, slots int) *desktop {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("this needs dbus-daemon (apt-get install dbus)")
	}
	d := &desktop{TB: t, dir: t.TempDir(), address: groktest.FreeAddress(), signals: make(chan *dbus.Signal, 4096), notifications: make(chan string, 16)}
	settings, home := filepath.Join(d.dir, "config.json"), filepath.Join(d.dir, "grok-home")
	if out, err := build(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	backend := must(groktest.StartBackend("127.0.0.1:0"))
	t.Cleanup(backend.Close)
	d.check(backend.Point(home, groktest.Habits{}))
	d.check(backend.SignIn(home))
	d.check(os.WriteFile(settings, fmt.Appendf(nil, `{"listen": %q, "stateDirectory": %q, "providers": [{"id": "grok",
		"type": "grok-subscription", "grokPath": %q, "grokSessions": {"mode": "resumable", "max": %d}}]}`,
		d.address, d.dir, must(groktest.Install(d.dir)), slots), 0o600))
	t.Cleanup(d.checkRaces)
	d.socket = control.SocketFor(settings)
	d.busAddress, d.bus = d.startBus()
	return d
}

// command runs the program as a launcher does, with no terminal.
func (d *desktop) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program, append([]string{"--config", filepath.Join(d.dir, "config.json")}, args...)...)
	cmd.Env = []string{
		"HOME=" + d.dir, "LANG=C.UTF-8", "DISPLAY=none", "DBUS_SESSION_BUS_ADDRESS=" + d.busAddress,
		"GORACE=exitcode=0 log_path=" + filepath.Join(d.dir, "race"),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	return cmd
}

// inSystray matches a race on systray's own variables: it reads its menu's version
// with no lock.
var inSystray = regexp.MustCompile(`goroutine \d+:\n  fyne\.io/systray\.`)

func (d *desktop) checkRaces() {
	for _, log := range must(filepath.Glob(filepath.Join(d.dir, "race.*"))) {
		for _, report := range strings.Split(string(must(os.ReadFile(log))), "WARNING: DATA RACE")[1:] {
			if !inSystray.MatchString(report) {
				d.Errorf("the app has a data race:%s", report)
			}
		}
	}
}

func (d *desktop) notified() string {
	d.Helper()
	select {
	case text := <-d.notifications:
		return text
	case <-time.After(time.Minute):
		d.Fatal("no notification came")
		return ""
	}
}

func (d *desktop) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desktop) start(cmd *exec.Cmd) {
	d.check(cmd.Start())
	d.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func (d *desktop) startBus() (string, *dbus.Conn) {
	daemon := exec.Command("dbus-daemon", "--session", "--nofork", "--print-address")
	out := must(daemon.StdoutPipe())
	d.start(daemon)
	address := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n')))
	bus := must(dbus.Connect(address))
	d.Cleanup(func() { _ = bus.Close() })
	d.check(bus.Export(panel{d.notifications}, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	d.check(bus.Export(panel{}, "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"))
	must(bus.RequestName("org.freedesktop.Notifications", 0))
	must(bus.RequestName("org.kde.StatusNotifierWatcher", 0))
	d.check(bus.AddMatchSignal(dbus.WithMatchMember("LayoutUpdated")))
	bus.Signal(d.signals)
	return address, bus
}

type panel struct{ notifications chan string }

func (panel) RegisterStatusNotifierItem(string) *dbus.Error { return nil }

func (p panel) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	p.notifications <- title + ": " + body
	return 1, nil
}

type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (n menuNode) label() string {
	label, _ := n.Properties["label"].Value().(string)
	return label
}

// String leaves out the icon, which would fill a failure's message.
func (n menuNode) String() string { return strconv.Quote(n.label()) }

func (n menuNode) visibleRows() (rows []menuNode) {
	for _, variant := range n.Children {
		var child menuNode
		if variant.Store(&child) == nil && child.Properties["visible"].Value() != false {
			rows = append(append(rows, child), child.visibleRows()...)
		}
	}
	return rows
}

// await reads the menu, as a panel does after each signal, until a row has the text.
func (d *desktop) await(text string) menuNode {
	d.Helper()
	for deadline := time.After(time.Minute); ; {
		for len(d.signals) > 0 {
			<-d.signals
		}
		var (
			revision uint32
			root     menuNode
		)
		err := d.menu.Call("com.canonical.dbusmenu.GetLayout", 0, 0, -1, []string{}).Store(&revision, &root)
		rows := root.visibleRows()
		if i := slices.IndexFunc(rows, func(n menuNode) bool { return strings.Contains(n.label(), text) }); i >= 0 {
			return rows[i]
		}
		select {
		case <-d.signals:
		case <-deadline:
			d.Fatalf("no row has %q (%v): %v", text, err, rows)
		}
	}
}

func (d *desktop) click(text string) {
	d.Helper()
	d.check(d.menu.Call("com.canonical.dbusmenu.Event", 0, d.await(text).ID, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}

func (d *desktop) converse(project string) {
	token := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(d.dir, "token")))))
	must(groktest.NewChat("http://"+d.address+"/v1", token).Say(d.Context(), groktest.InFolder("/p/"+project), groktest.User("Hello.")))
}

func (d *desktop) awaitStatus(holds func(control.Status) bool) {
	d.Helper()
	ctx, done := context.WithTimeout(d.Context(), time.Minute)
	defer done()
	err := d.socket.Watch(ctx, func(status control.Status) {
		if holds(status) {
			done()
		}
	})
	if !errors.Is(err, context.Canceled) {
		d.Fatalf("the status did not change: %v", err)
	}
}
