//go:build cgo && desktop

package tray

import (
	"context"
	"log/slog"
	"strings"

	"fyne.io/systray"

	"gateway/assets"
	"gateway/engine/turn"
	"gateway/ui/desk"
	"gateway/ui/menu"
)

// prepare reports whether systray can run, and opens the window if the icon
// would have nowhere to show. At login nobody has asked for a window.
func prepare(ctx context.Context, open func(), atLogin bool) bool {
	if atLogin {
		open = func() {}
	}
	if !desk.HasBus() { // systray would panic on the way out
		open()
		return false
	}
	// A panel remembers an item by the title that it first had.
	systray.SetTitle(menu.Name)
	setIcon(assets.Mark{})
	go func() {
		if !desk.AwaitTrayHost(ctx) && ctx.Err() == nil {
			open()
		}
	}()
	return true
}

// started holds the first drawing back, because systray says that it is ready
// before it is on the bus, and loses an icon that is set in between.
func started() { desk.AwaitOwnTrayItem() }

func setIcon(mark assets.Mark) {
	defer func() {
		// systray panics once the bus has gone, and conversations must outlive that.
		if cause := recover(); cause != nil {
			slog.Warn("the tray icon could not be changed", "cause", cause)
		}
	}()
	systray.SetIcon(mark.Tile())
}

func setCaption(m menu.Menu) { systray.SetTooltip(m.Tooltip) }

// An open GTK menu does not widen, and a label that outgrows it is drawn over
// its dot. So the shorter states hold room for the longest, in figure spaces.
var room = map[turn.Activity]int{turn.Thinking: 23, turn.Idle: 11}

// nativeLabel also keeps an underscore from marking a shortcut key.
func nativeLabel(row menu.Row) string {
	return strings.ReplaceAll(row.Label, "_", "__") + strings.Repeat("\u2007", room[row.State])
}

// setDot leaves the state to the label. GTK's panels draw a row askew when its icon changes.
func setDot(*systray.MenuItem, turn.Activity) {}
