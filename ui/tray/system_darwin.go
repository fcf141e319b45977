//go:build cgo

package tray

/*
#cgo CFLAGS: -x objective-c -fobjc-arc
#cgo LDFLAGS: -framework Cocoa

void gatewayBecomeAccessory(void);
*/
import "C"

import (
	"context"
	"image/color"

	"fyne.io/systray"

	"gateway/assets"
	"gateway/engine/turn"
	"gateway/ui/menu"
)

// reopen is a variable because a callback from C carries no Go value.
var reopen func()

//export gatewayReopened
func gatewayReopened() { go reopen() }

func prepare(_ context.Context, open func(), _ bool) bool {
	reopen = open
	return true
}

func started() { C.gatewayBecomeAccessory() }

func setIcon(mark assets.Mark) {
	icon := mark.Template()
	systray.SetTemplateIcon(icon, icon)
}

func setCaption(m menu.Menu) {
	systray.SetTitle(m.Count)
	systray.SetTooltip(m.Tooltip)
}

func nativeLabel(row menu.Row) string { return row.Label }

var dots = map[turn.Activity]color.NRGBA{
	turn.Thinking:       {R: 34, G: 178, B: 110, A: 255},
	turn.WaitingForTool: {R: 240, G: 160, B: 30, A: 255},
	turn.Queued:         {R: 90, G: 130, B: 240, A: 255},
	turn.Idle:           {R: 150, G: 152, B: 165, A: 255},
}

func setDot(item *systray.MenuItem, state turn.Activity) { item.SetIcon(assets.Dot(dots[state])) }
