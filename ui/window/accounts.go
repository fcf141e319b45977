package window

import (
	"strings"

	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

func (w *Window) accountsView() view[[]control.Provider] {
	accounts := newRuledList(providerID, w.accountRow)
	object := section(line(strong, "Accounts"), column(8, accounts.box, rule(), row(1, w.button("Add Account…", w.askForAccount), layout.NewSpacer())))
	return view[[]control.Provider]{object, func(providers []control.Provider) {
		accounts.show(providers)
		showIf(len(providers) > 0, object)
	}}
}

func (w *Window) accountRow() view[control.Provider] {
	var id string
	name, who := line(body, ""), line(caption, "")
	signIn := w.button("", func() { w.signIn(id) })
	remove := w.button("Remove…", func() {
		removed := id
		w.ask(intent.Question{Title: "Remove this account?", Body: control.RemoveWarning(removed), Confirm: "Remove"}, func() {
			w.call(control.RemoveAccount, removed, w.failIfNeeded)
		})
	})
	return view[control.Provider]{row(0, column(0, name, who), signIn, remove), func(p control.Provider) {
		id = p.ID
		name.set(words.Plain(p.Label))
		who.set(words.Join(words.Account(p), words.Plain(p.Plan)))
		signIn.set(words.SignIn(p), p.CLI.Path != "")
		showIf(len(w.status.Providers) > 1, remove)
	}}
}

// askForAccount goes on from its name to its sign-in.
func (w *Window) askForAccount() {
	name, mistake := w.entry(), paragraph(caption, "")
	mistake.tint(theme.ColorNameError)
	add := w.button("Add and Sign In", func() {
		id, asking := strings.TrimSpace(name.Text), w.dialog
		w.call(control.AddAccount, id, func(_ control.None, err error) {
			switch {
			case w.dialog != asking: // it was cancelled meanwhile
			case err != nil:
				mistake.set(explain(err))
				asking.fit()
			default:
				w.signIn(id)
			}
		})
	}).weighted(primary)
	name.PlaceHolder, name.OnSubmitted = "work", func(string) { add.Tapped(nil) }
	about := message("Add a Grok account", "Give it a short name, which its models will start with. It is spent only when a client asks for one of them.")
	w.openDialog(column(10, about, name, mistake), w.button("Cancel", w.closeDialog), add)
	w.native.Canvas().Focus(name)
}
