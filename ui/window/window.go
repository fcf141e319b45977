// Package window is the app's window: its screens, its dialogs and the few
// widgets that they are made of. Only Run needs a display.
//
// All of it runs on the toolkit's goroutine, apart from the calls to the gateway.
package window

import (
	"context"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

// A Host is what the window needs from its process.
type Host struct {
	Gateway control.Gateway
	// Post runs a function on the toolkit's goroutine.
	Post        func(func())
	OpenBrowser func(url string)
}

// A Window shows one gateway.
type Window struct {
	Host
	ctx    context.Context
	app    fyne.App
	native fyne.Window
	status control.Status

	installing bool // it has asked for a CLI, and has no answer yet

	unsaved []func() // each applies a field, if it has just been typed in
	saving  sync.WaitGroup

	shortcuts fyne.ShortcutHandler

	sidebar *sidebar
	banner  view[*words.Trouble]
	content *fyne.Container
	scroll  *container.Scroll
	dialog  *dialog // nil when there is none

	setup, sessions, usage, settings, doctor *screen
	current                                  *screen // nil until the first intent
}

// A screen is one entry of the sidebar.
type screen struct {
	name   string
	icon   fyne.Resource
	object fyne.CanvasObject
	// update takes in the window's status, and enter is for what must be fetched.
	// Either may be nil.
	update, enter func()
}

// New builds a window, which shows nothing until it is given a status and an intent.
func New(ctx context.Context, app fyne.App, host Host) *Window {
	app.Settings().SetTheme(look{theme.DefaultTheme()})
	w := &Window{Host: host, ctx: ctx, app: app, native: app.NewWindow("Grok Gateway")}
	w.sessions, w.usage, w.setup, w.settings, w.doctor = w.sessionsScreen(), w.usageScreen(), w.setupScreen(), w.settingsScreen(), w.doctorScreen()
	w.sidebar = w.newSidebar(w.sessions, w.usage, w.setup, w.settings, w.doctor)
	w.banner = w.newBanner()
	w.content = inset(20, 24, column(0))
	w.scroll = container.NewVScroll(w.content)
	w.scroll.SetMinSize(fyne.NewSize(600, 420))
	w.native.SetPadded(false)
	w.native.SetContent(container.New(besideLayout{}, w.sidebar.object, w.scroll))
	w.native.Resize(fyne.NewSize(880, 680))
	w.bindKeys()
	return w
}

// SetStatus shows a new status.
func (w *Window) SetStatus(status control.Status) {
	w.status = status
	w.redraw()
}

func (w *Window) redraw() {
	if w.current == nil {
		return
	}
	w.sidebar.show(w.status, w.current)
	w.banner.show(w.trouble())
	if w.current.update != nil {
		w.current.update()
	}
	reflow(w.content)
	w.scroll.Base.Refresh() // the scroller alone, without all that is in it
}

// trouble is the one for the banner, or nil.
func (w *Window) trouble() *words.Trouble {
	switch t := words.Worst(w.status, time.Now()); {
	case w.status.Paused:
		return &words.Trouble{Title: "Paused", Detail: "Nothing is spent until you lift the pause.", Remedy: turn.Remedy{Action: turn.Unpause}}
	case t == nil || !t.Urgent || w.current == w.setup && w.status.Problem == nil: // the list of recent events or the checklist has it
		return nil
	default:
		return t
	}
}

// shownAbove reports whether the banner or an offer to carry over tells of a notice already.
func (w *Window) shownAbove(n control.Notice) bool {
	t := w.trouble()
	inBanner := t != nil && t.Detail == words.Prose(n.Detail) && t.Provider == n.Provider
	return !n.Resolved && (inBanner || words.HasOffer(n.Remedy, w.status))
}

func (w *Window) turnTo(s *screen) {
	if w.current != s {
		// Keys must not go on to a control that is no longer on show.
		if b, isButton := w.native.Canvas().Focused().(*button); w.dialog == nil && (!isButton || !w.inSidebar(b)) {
			w.native.Canvas().Unfocus()
		}
		w.current = s
		w.content.Objects[0] = column(16, w.banner.object, s.object)
		w.content.Refresh() // the theme may have changed while it was away
		w.scroll.ScrollToTop()
	}
	if s.enter != nil {
		s.enter()
	}
	w.redraw()
}

// Handle acts on an intent, from the menu or from one of the window's buttons.
func (w *Window) Handle(i intent.Intent) {
	if w.current == nil {
		w.turnTo(w.firstScreen(i))
	}
	switch i.Verb {
	case intent.Open, "":
	case intent.ShowSessions:
		w.turnTo(w.sessions)
	case intent.ShowUsage:
		w.turnTo(w.usage)
	case intent.ShowDoctor:
		w.turnTo(w.doctor)
	case intent.SetUpCodex:
		w.turnTo(w.setup)
	case intent.SignIn:
		w.signIn(i.Target)
	case intent.ShowFailure:
		w.tell(intent.FailureTitle, i.Target)
	case intent.InstallTested:
		w.install(control.TestedRelease)
	case intent.InstallLatest:
		w.install(control.LatestRelease)
	case intent.CopyEndpoint:
		w.app.Clipboard().SetContent(w.status.Endpoint)
		w.tell("The endpoint was copied", w.status.Endpoint+"\nPaste it before you close this window.")
	default:
		if q := i.Question(w.status); q != nil {
			w.ask(*q, func() { w.perform(i) })
		} else {
			w.perform(i)
		}
	}
}

func (w *Window) firstScreen(i intent.Intent) *screen {
	if (i.Verb == intent.Open || i.Verb == intent.SignIn) && len(w.status.Providers) > 0 && !words.Ready(w.status) {
		return w.setup
	}
	return w.sessions
}

func (w *Window) perform(i intent.Intent) {
	status := w.status
	request(w, func() (string, error) { return i.Perform(w.ctx, w.Gateway, status) }, func(outcome string, err error) {
		if err != nil && i.Verb != intent.Quit { // a gateway that is quitting may not answer
			w.fail(err)
		} else if outcome != "" {
			w.tell("Done", outcome)
		}
	})
}

// call is request for one of the gateway's operations.
func (w *Window) call[In, Out any](op control.Op[In, Out], in In, then func(Out, error)) {
	request(w, func() (Out, error) { return op.Call(w.ctx, w.Gateway, in) }, then)
}

// request keeps the window responsive while the gateway works.
func request[T any](w *Window, call func() (T, error), then func(T, error)) {
	go func() {
		result, err := call()
		w.Post(func() {
			then(result, err)
			w.redraw()
		})
	}()
}

// copyButton says for a moment that it has done its work.
func (w *Window) copyButton(label string, content func() string) *button {
	b := w.button(label, nil)
	b.OnTapped = func() {
		w.app.Clipboard().SetContent(content())
		b.SetText("Copied")
		time.AfterFunc(2*time.Second, func() { w.Post(func() { b.SetText(label) }) })
	}
	return b
}

// remedyButton is hidden when there is no remedy, or nothing left for it to do.
func (w *Window) remedyButton() (b *button, show func(r turn.Remedy, provider string)) {
	var remedy intent.Intent
	b = w.button("", func() { w.Handle(remedy) })
	return b, func(r turn.Remedy, provider string) {
		remedy = intent.Remedy(r, provider, w.status)
		b.set(r.Button(), true)
		showIf(remedy.Verb != "", b)
	}
}

func (w *Window) newBanner() view[*words.Trouble] {
	heading, detail := line(strong, ""), paragraph(body, "")
	act, showRemedy := w.remedyButton()
	box := container.NewStack(newSurface(colorCaution, 10), inset(12, 16, row(0, column(2, heading, detail), act.weighted(primary))))
	return view[*words.Trouble]{box, func(t *words.Trouble) {
		showIf(t != nil, box)
		if t != nil {
			heading.set(t.Title)
			detail.set(t.Detail)
			showRemedy(t.Remedy, t.Provider)
		}
	}}
}
