package desk

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

var copiers = [][]string{{"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}}

// HasBus reports whether there is a session bus.
func HasBus() bool {
	_, err := dbus.SessionBus()
	return err == nil
}

// AwaitTrayHost reports whether a panel shows tray icons. It gives one a moment
// to start, since at login the app may be the first up.
func AwaitTrayHost(ctx context.Context) bool {
	return await(ctx, 100*time.Millisecond, func(ctx context.Context, bus *dbus.Conn) bool {
		var owned bool
		err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&owned)
		return err == nil && owned
	})
}

// AwaitOwnTrayItem returns once this process's tray item describes its menu,
// which is the last thing that systray publishes.
func AwaitOwnTrayItem() {
	name := fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", os.Getpid())
	await(context.Background(), 2*time.Millisecond, func(ctx context.Context, bus *dbus.Conn) bool {
		var description string
		err := bus.Object(name, "/StatusNotifierItem/menu").CallWithContext(ctx, "org.freedesktop.DBus.Introspectable.Introspect", 0).Store(&description)
		return err == nil && strings.Contains(description, "com.canonical.dbusmenu")
	})
}

func await(ctx context.Context, every time.Duration, holds func(context.Context, *dbus.Conn) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	bus, err := dbus.SessionBus()
	for err == nil && !holds(ctx, bus) {
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return false
		}
	}
	return err == nil
}
