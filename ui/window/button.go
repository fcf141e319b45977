package window

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

const (
	primary  = widget.HighImportance
	ordinary = widget.MediumImportance
	quiet    = widget.LowImportance
)

// A button is Fyne's, made fit for the keyboard: it takes Return and passes on
// Escape, wears a ring while it has the focus, and scrolls into view.
type button struct {
	widget.Button
	window *Window
	ring   *surface
}

func (w *Window) button(label string, tapped func()) *button {
	b := &button{window: w, ring: newSurface(colorNone, 7)}
	b.Text, b.OnTapped, b.ring.edge, b.ring.Hidden = label, tapped, colorMuted, true
	b.ExtendBaseWidget(b)
	return b
}

func (b *button) weighted(importance widget.Importance) *button {
	if b.Importance != importance {
		b.Importance = importance
		b.Refresh()
	}
	return b
}

func (b *button) set(label string, enabled bool) {
	if b.Text != label {
		b.SetText(label)
	}
	b.enable(enabled)
}

func (b *button) enable(enabled bool) {
	if enabled && b.Disabled() {
		b.Enable()
	} else if !enabled && !b.Disabled() {
		b.Disable()
	}
}

func (b *button) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter:
		b.Tapped(nil)
	default:
		b.window.typedKey(key)
	}
}

func (b *button) FocusGained() {
	b.Button.FocusGained()
	b.ring.Show()
	b.window.reveal(b)
}

func (b *button) FocusLost() {
	b.Button.FocusLost()
	b.ring.Hide()
}

func (b *button) CreateRenderer() fyne.WidgetRenderer {
	return buttonRenderer{b.Button.CreateRenderer(), b.ring}
}

type buttonRenderer struct {
	fyne.WidgetRenderer
	ring *surface
}

func (r buttonRenderer) MinSize() fyne.Size { return r.WidgetRenderer.MinSize().AddWidthHeight(10, 0) }

func (r buttonRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.ring.Resize(size)
}

func (r buttonRenderer) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.ring)
}

// option is a check box with a note under it.
func option(check *widget.Check, note string) fyne.CanvasObject {
	return column(0, inset(0, -innerPadding, check), row(1, fixedSize(10, 1, newSurface(colorNone, 0)), paragraph(caption, note)))
}

// tick sets a check box without calling back as a click would.
func tick(check *widget.Check, on bool) {
	if check.Checked != on {
		check.Checked = on
		check.Refresh()
	}
}
