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

	"fyne.io/systray"

	"gateway/assets"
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
