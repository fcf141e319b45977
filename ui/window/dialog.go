package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"gateway/ui/intent"
	"gateway/ui/words"
)

// A dialog covers the window. There is one at a time: the next replaces it.
type dialog struct {
	popUp *widget.PopUp
	// cancel is what Escape does.
	cancel func()
	// closed may be nil.
	closed func()
	// signIn is the provider whose sign-in it shows, if any.
	signIn string
}

// openDialog gives the focus to the safe button, so that a stray key does no harm.
func (w *Window) openDialog(content fyne.CanvasObject, safe *button, others ...fyne.CanvasObject) *dialog {
	w.closeDialog()
	buttons := row(0, append([]fyne.CanvasObject{layout.NewSpacer(), safe}, others...)...)
	popUp := widget.NewModalPopUp(inset(16, 18, fixedWidth(420, column(20, content, buttons))), w.native.Canvas())
	w.dialog = &dialog{popUp: popUp, cancel: safe.OnTapped}
	popUp.Show()
	w.dialog.fit()
	w.native.Canvas().Focus(safe)
	return w.dialog
}

func (d *dialog) fit() {
	reflow(d.popUp.Content)
	d.popUp.Resize(d.popUp.MinSize())
}

func (w *Window) closeDialog() {
	if d := w.dialog; d != nil {
		w.dialog = nil
		d.popUp.Hide()
		if d.closed != nil {
			d.closed()
		}
	}
}

func message(heading, detail string) fyne.CanvasObject {
	return column(8, paragraph(subtitle, heading), paragraph(body, detail))
}

func (w *Window) ask(q intent.Question, confirmed func()) {
	w.openDialog(message(q.Title, q.Body), w.button("Cancel", w.closeDialog), w.button(q.Confirm, func() {
		w.closeDialog()
		confirmed()
	}).weighted(widget.DangerImportance))
}

func (w *Window) tell(heading, detail string) {
	w.openDialog(message(heading, detail), w.button("OK", w.closeDialog))
}

func (w *Window) fail(err error) {
	w.tell(intent.FailureTitle, words.Sentence(words.Prose(err.Error())))
}
