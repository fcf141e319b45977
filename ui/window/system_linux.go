//go:build cgo && desktop

package window

import "fyne.io/fyne/v2"

// started has nothing to do: there is no app menu, and the window ends with its display.
func started(func()) {}

func raise(w fyne.Window) { w.RequestFocus() }
