package window

import (
	"context"
	"net/url"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

// A signInDialog follows one provider's device-code sign-in.
type signInDialog struct {
	login                       control.Login
	heading, detail, code, link *text
	challenge                   fyne.CanvasObject
	leave, browse, retry        *button
}

func (w *Window) signIn(provider string) {
	if w.dialog != nil && w.dialog.signIn == provider {
		return
	}
	d := &signInDialog{
		heading: paragraph(subtitle, ""), detail: paragraph(body, ""),
		code: line(bigCode, "").aligned(fyne.TextAlignCenter), link: line(caption, ""),
	}
	d.challenge = column(10,
		container.NewStack(newSurface(theme.ColorNameSelection, 10), inset(16, 14, row(0, d.code, w.copyButton("Copy", func() string { return d.login.Code })))),
		row(0, d.link, w.copyButton("Copy Link", func() string { return d.login.URL }).weighted(quiet)))
	d.leave = w.button("Cancel", func() {
		w.closeDialog()
		if d.login.Active() {
			go func() { _, _ = control.CancelLogin.Call(w.ctx, w.Gateway, provider) }() // or else it expires
		}
	})
	d.browse = w.button("Open Browser", func() { w.OpenBrowser(d.login.URL) }).weighted(primary)
	d.retry = w.button("Try Again", func() {
		w.closeDialog()
		w.signIn(provider)
	}).weighted(primary)
	d.show(control.Provider{Login: &control.Login{State: control.LoginStarting}})

	ctx, cancel := context.WithCancel(w.ctx)
	shown := w.openDialog(column(14, column(8, d.heading, d.detail), d.challenge), d.leave, d.browse, d.retry)
	shown.signIn, shown.closed = provider, cancel
	update := func(p control.Provider) {
		w.Post(func() {
			switch {
			case w.dialog != shown || p.Login == nil:
			case p.Login.State == control.LoginSucceeded && w.current == w.setup && !w.status.Codex.IsSetUp():
				w.closeDialog() // the checklist says so, and has the next step
			default:
				d.show(p)
				shown.fit()
			}
		})
	}
	go func() {
		if _, err := control.StartLogin.Call(w.ctx, w.Gateway, provider); err != nil {
			update(control.Provider{Login: &control.Login{State: control.LoginFailed, Message: err.Error()}})
			return
		}
		// A watch that begins now cannot mistake the last sign-in's end for this one's.
		_ = w.Gateway.Watch(ctx, func(status control.Status) { update(intent.Intent{Target: provider}.Provider(status)) })
	}()
}

func (d *signInDialog) show(p control.Provider) {
	d.login = *p.Login
	heading, detail, leave := "Sign in to Grok", words.Sentence(words.Prose(d.login.Message)), "Close"
	switch d.login.State {
	case control.LoginStarting:
		detail, leave = "Asking Grok for a code…", "Cancel"
	case control.LoginWaiting:
		detail, leave = "Check that your browser shows this code, and approve it there.", "Cancel"
	case control.LoginSucceeded:
		heading, detail, leave = "You are signed in", words.Join(words.Account(p), words.Plain(p.Plan)), "Done"
	case control.LoginDenied:
		heading, detail = "The sign-in was denied", "It was turned down in the browser, so nothing has changed."
	case control.LoginExpired:
		heading, detail = "The code expired", "It was not approved in time. Try again for a new one."
	case control.LoginCancelled:
		heading, detail = "The sign-in was cancelled", "Nothing has changed."
	default:
		heading = "The sign-in failed"
	}
	d.heading.set(heading)
	d.detail.set(detail)
	d.code.set(d.login.Code)
	d.link.set(d.login.URL)
	d.leave.set(leave, true)
	waiting := d.login.State == control.LoginWaiting
	showIf(waiting, d.challenge)
	showIf(waiting && isWebLink(d.login.URL), d.browse)
	showIf(!d.login.Active() && d.login.State != control.LoginSucceeded, d.retry)
}

func isWebLink(link string) bool {
	u, err := url.Parse(link)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}
