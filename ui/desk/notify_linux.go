package desk

import (
	"context"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

// An urgency is as the notification specification numbers it. A critical
// notification stays until it is dismissed.
type urgency byte

const (
	normal   urgency = 1
	critical urgency = 2
)

// entryName is that of the app's launcher and of its icon.
const entryName = "grok-gateway"

// Some servers read a notification's body as markup. None reads its title so.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func notify(title, body string) error { return post(normal, title, body) }

func alert(title, body string) error { return post(critical, title, body) }

func post(level urgency, title, body string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	bus, err := dbus.SessionBus()
	if err != nil {
		return err
	}
	const service, replacesNone, usualTimeout = "org.freedesktop.Notifications", uint32(0), int32(-1)
	server := bus.Object(service, "/org/freedesktop/Notifications")
	var can []string
	if server.CallWithContext(ctx, service+".GetCapabilities", 0).Store(&can) != nil || slices.Contains(can, "body-markup") {
		body = markup.Replace(body)
	}
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant(entryName), "urgency": dbus.MakeVariant(byte(level))}
	return server.CallWithContext(ctx, service+".Notify", 0, appName, replacesNone, entryName, title, body, []string{}, hints, usualTimeout).Err
}
