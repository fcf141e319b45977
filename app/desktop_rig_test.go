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
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
)

func TestMain(m *testing.M) {
	groktest.RunIfFake()
	m.Run()
}

// A desktop is the real app on a bus of its own, where the test plays the panel
// and the notification server. There is no display, so the window stays closed.
type desktop struct {
	testing.TB
	dir, address  string
	app           *exec.Cmd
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

func startDesktop(t testing.TB, slots int) *desktop {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("this needs dbus-daemon (apt-get install dbus)")
	}
	d := &desktop{TB: t, dir: t.TempDir(), address: groktest.FreeAddress(), signals: make(chan *dbus.Signal, 4096), notifications: make(chan string, 16)}
	program, settings, home := filepath.Join(d.dir, "gateway"), filepath.Join(d.dir, "config.json"), filepath.Join(d.dir, "grok-home")
	if out, err := exec.Command("go", "build", "-tags", "desktop", "-o", program, "gateway").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	backend := must(groktest.StartBackend("127.0.0.1:0"))
	t.Cleanup(backend.Close)
	d.check(backend.Point(home, groktest.Habits{}))
	d.check(backend.SignIn(home))
	d.check(os.WriteFile(settings, fmt.Appendf(nil, `{"listen": %q, "stateDirectory": %q, "providers": [{"id": "grok",
		"type": "grok-subscription", "grokPath": %q, "grokSessions": {"mode": "resumable", "max": %d}}]}`,
		d.address, d.dir, must(groktest.Install(d.dir)), slots), 0o600))

	busAddress, bus := d.startBus()
	d.app, d.socket = exec.Command(program, "--config", settings), control.SocketFor(settings)
	d.app.Env = []string{"HOME=" + d.dir, "LANG=en_US.UTF-8", "DISPLAY=none", "DBUS_SESSION_BUS_ADDRESS=" + busAddress}
	d.app.Stderr = os.Stderr
	d.start(d.app)
	d.menu = bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.app.Process.Pid), "/StatusNotifierItem/menu")
	d.await("88% left")
	return d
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
