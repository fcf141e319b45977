package window

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"gateway/ui/intent"
)

// bindKeys adds to Tab and Space, which Fyne has: Cmd or Ctrl with a digit for
// each screen, with W to close, and with Q to quit.
func (w *Window) bindKeys() {
	bind := func(key fyne.KeyName, act func()) {
		shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
		w.shortcuts.AddShortcut(shortcut, func(fyne.Shortcut) { act() })
		w.native.Canvas().AddShortcut(shortcut, w.shortcuts.TypedShortcut)
	}
	for i, link := range w.sidebar.entries {
		bind(fyne.KeyName(strconv.Itoa(i+1)), func() { w.turnTo(link.screen) })
	}
	bind(fyne.KeyW, w.native.Close)
	bind(fyne.KeyQ, w.quit)
	w.native.Canvas().SetOnTypedKey(w.typedKey)
}

func (w *Window) quit() { w.Handle(intent.Intent{Verb: intent.Quit}) }

// An entry is Fyne's, which would keep the window's shortcuts to itself.
type entry struct {
	widget.Entry
	window *Window
	saved  *int // the setting, as it was last loaded
}

func (w *Window) entry() *entry {
	e := &entry{window: w}
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip) // as NewEntry has it
	e.ExtendBaseWidget(e)
	return e
}

// load follows a setting that has changed, unless somebody is in the middle of typing another.
func (e *entry) load(setting int) {
	typing := e.saved != nil && number(e) != *e.saved && e.window.native.Canvas().Focused() == e
	if (e.saved == nil || *e.saved != setting) && !typing && number(e) != setting {
		e.SetText(strconv.Itoa(setting))
	}
	e.saved = &setting
}

func (e *entry) TypedShortcut(s fyne.Shortcut) {
	e.Entry.TypedShortcut(s)
	e.window.shortcuts.TypedShortcut(s)
}

func (w *Window) typedKey(key *fyne.KeyEvent) {
	const step = 48
	page := w.scroll.Size().Height - step
	switch by := map[fyne.KeyName]float32{fyne.KeyUp: -step, fyne.KeyDown: step, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}[key.Name]; {
	case w.dialog == nil && by != 0:
		w.scrollBy(by)
	case w.dialog != nil && key.Name == fyne.KeyEscape:
		w.dialog.cancel()
	}
}

func (w *Window) scrollBy(distance float32) {
	end := max(w.content.MinSize().Height-w.scroll.Size().Height, 0)
	w.scroll.ScrollToOffset(fyne.NewPos(0, min(max(w.scroll.Offset.Y+distance, 0), end)))
}

// reveal scrolls until an object of the current screen can be seen.
func (w *Window) reveal(o fyne.CanvasObject) {
	const margin = 24
	at := w.app.Driver().AbsolutePositionForObject(o)
	if w.dialog != nil || w.inSidebar(o) {
		return
	}
	if below := at.Y + o.Size().Height + margin - w.scroll.Size().Height; below > 0 {
		w.scrollBy(below)
	} else if at.Y < margin {
		w.scrollBy(at.Y - margin)
	}
}

func (w *Window) inSidebar(o fyne.CanvasObject) bool {
	return w.app.Driver().AbsolutePositionForObject(o).X < sidebarWidth
}
