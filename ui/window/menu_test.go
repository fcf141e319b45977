package window

import (
	"errors"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"gateway/engine/control"
	"gateway/ui/intent"
)

func TestAFailureFromTheMenuIsShown(t *testing.T) {
	r := open(t, healthy(0))
	r.w.Handle(intent.Failure(errors.New("the port is taken")))
	r.see("That did not work\nThe port is taken.")
}

func TestTheQuitKeyStopsTheGatewayAfterItsQuestion(t *testing.T) {
	r := open(t, healthy(1))
	record(r, "quit", control.Quit, control.None{})
	r.w.shortcuts.TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyQ, Modifier: fyne.KeyModifierShortcutDefault})
	r.see("Quit and end 1 conversation?")
	r.tap("Quit")
	r.called("quit {}")
}
