package desk

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// A server is the desktop's side of notifications.
type server struct {
	can   []string
	shown chan notification
}

type notification struct {
	title, body, entry string
	level              urgency
}

func (s server) GetCapabilities() ([]string, *dbus.Error) { return s.can, nil }

func (s server) Notify(_ string, _ uint32, _, title, body string, _ []string, hints map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	entry, _ := hints["desktop-entry"].Value().(string)
	level, _ := hints["urgency"].Value().(byte)
	s.shown <- notification{title, body, entry, urgency(level)}
	return 1, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// privateBus makes a bus of the test's own the session bus, and connects to it.
func privateBus(t *testing.T) *dbus.Conn {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("this needs dbus-daemon (apt-get install dbus)")
	}
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--session", "--nofork", "--print-address")
	out, err := daemon.StdoutPipe()
	check(t, err)
	check(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
	bus, err := dbus.SessionBus()
	check(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return bus
}

func TestTextStaysTextWhetherOrNotTheServerReadsMarkup(t *testing.T) {
	const service, text = "org.freedesktop.Notifications", "<b>R&D</b>"
	bus, shown := privateBus(t), make(chan notification, 1)
	_, err := bus.RequestName(service, 0)
	check(t, err)
	for _, c := range []struct {
		can  []string
		show func(title, body string)
		want notification
	}{
		{[]string{"body"}, Notify, notification{text, text, "grok-gateway", normal}},
		{[]string{"body", "body-markup"}, Alert, notification{text, "&lt;b&gt;R&amp;D&lt;/b&gt;", "grok-gateway", critical}},
	} {
		check(t, bus.Export(server{c.can, shown}, "/org/freedesktop/Notifications", service))
		c.show(text, text)
		if got := <-shown; got != c.want {
			t.Errorf("a server with %q was sent %+v, want %+v", c.can, got, c.want)
		}
	}
}
