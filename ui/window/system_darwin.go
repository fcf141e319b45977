//go:build cgo

package window

/*
#cgo CFLAGS: -x objective-c -fobjc-arc
#cgo LDFLAGS: -framework Cocoa

void gatewayWindowStarted(void);
void gatewayRaiseWindow(void);
*/
import "C"

import "fyne.io/fyne/v2"

// quitChosen is a variable because a callback from C carries no Go value.
var quitChosen func()

//export gatewayQuitChosen
func gatewayQuitChosen() { go quitChosen() }

// started has the app menu's Quit call quit, and the process leave at logout.
func started(quit func()) {
	quitChosen = quit
	C.gatewayWindowStarted()
}

// raise does more than ask, because since macOS 14 the front app may keep its place.
func raise(w fyne.Window) {
	w.RequestFocus()
	C.gatewayRaiseWindow()
}
