package window

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

// A step is one card of the checklist.
type step struct {
	object          fyne.CanvasObject
	disc            *surface
	number          *text
	check           fyne.CanvasObject
	heading, detail *text
	extras          []fyne.CanvasObject // what stands under them
}

func newStep(number string, buttons fyne.CanvasObject, more ...fyne.CanvasObject) *step {
	s := &step{
		disc: newSurface(colorTrack, 14), number: label(strong, number), heading: line(strong, ""), detail: paragraph(caption, ""),
		check: widget.NewIcon(theme.NewColoredResource(theme.ConfirmIcon(), colorCard)),
	}
	badge := fixedSize(28, 28, container.NewStack(s.disc, container.NewCenter(s.number, s.check)))
	content := column(6, row(1, badge, column(1, s.heading, s.detail), buttons))
	for _, o := range more {
		indented := container.New(layout.NewCustomPaddedLayout(0, 0, 28+rowGap, 0), o)
		s.extras = append(s.extras, indented)
		content.Add(indented)
	}
	s.object = card(content)
	return s
}

func (s *step) show(done bool, heading, detail string) {
	if done {
		s.disc.tint(theme.ColorNameSuccess)
	} else {
		s.disc.tint(colorTrack)
	}
	showIf(done, s.check)
	showIf(!done, s.number)
	s.heading.set(heading)
	s.detail.set(detail)
}

// weightIf makes the next step's button the one that stands out.
func weightIf(next bool) widget.Importance {
	if next {
		return primary
	}
	return ordinary
}

func (w *Window) setupScreen() *screen {
	var connection control.Connection
	cli, account, codex, ready := w.cliStep(), w.accountStep(), w.codexStep(), w.readyCard(&connection)
	atLogin := widget.NewCheck("Launch at Login", func(on bool) {
		w.call(control.SetLaunchAtLogin, on, w.failIfNeeded)
	})
	clients, fetchClients := w.clientsCard(&connection)
	steps := column(10, ready.object, cli.object, account.object, codex.object,
		inset(0, 16, option(atLogin, "Your agent can reach Grok only while the gateway is running.")))
	object := column(16, pageHeading("Set Up", "Three steps, and your coding agent works on your Grok subscription."), steps, clients)
	return &screen{name: "Set Up", icon: theme.ConfirmIcon(), object: object, enter: fetchClients, update: func() {
		showIf(len(w.status.Providers) > 0, steps)
		if len(w.status.Providers) == 0 {
			return
		}
		for _, v := range []view[control.Provider]{cli, account, codex} {
			v.show(w.status.Providers[0])
		}
		ready.show(w.status)
		tick(atLogin, w.status.LaunchAtLogin)
	}}
}

// readyCard says how to start a client, once the checklist is complete.
func (w *Window) readyCard(connection *control.Connection) view[control.Status] {
	heading, next := line(strong, ""), line(command, "")
	card := container.NewStack(newSurface(theme.ColorNameSelection, 10), inset(12, 16, row(0,
		column(4, heading, next), w.copyButton("Copy", func() string { return next.segment.Text }).weighted(primary))))
	return view[control.Status]{card, func(status control.Status) {
		showIf(words.Ready(status), card)
		lead, text := "All set. Start Codex in any project with:", status.Codex.Command()
		switch others := connection.Launchers; {
		case status.Codex.Missing && len(others) > 0:
			lead, text = "All set. Start "+others[0].Client+" in any project with:", others[0].Command
		case status.Codex.Missing:
			lead, text = "Now you need a coding agent. To install Codex, for one:", "npm install -g @openai/codex"
		case status.Codex.Default:
			lead = "All set. Restart the Codex app, or start Codex in any project with:"
		}
		heading.set(lead)
		next.set(text)
	}}
}

func pageHeading(name, purpose string) fyne.CanvasObject {
	return column(0, line(title, name), paragraph(caption, purpose))
}

func (w *Window) accountStep() view[control.Provider] {
	signIn := intent.Intent{Verb: intent.SignIn}
	act := w.button("", func() { w.Handle(signIn) })
	s := newStep("2", act)
	return view[control.Provider]{s.object, func(p control.Provider) {
		signIn.Target = p.ID
		act.weighted(weightIf(p.CLI.Usable() && !p.SignedIn)).set(words.SignIn(p), p.CLI.Path != "" && !w.installing)
		if p.SignedIn {
			s.show(true, "You are signed in", words.Join(words.Account(p), words.Plain(p.Plan)))
		} else {
			s.show(false, "Sign in to Grok", "You approve a short code in your browser. The gateway never sees your password.")
		}
	}}
}

func (w *Window) codexStep() view[control.Provider] {
	resumable := widget.NewCheck("Keep conversations resumable (recommended)", nil)
	asDefault := widget.NewCheck("Make Grok the default in Codex", nil)
	var (
		busy    bool
		outcome string
		shown   *codexChoices
	)
	apply := func(setup control.CodexSetup) {
		busy = true
		w.call(control.SetUpCodex, setup, func(done control.CodexOutcome, err error) {
			busy, outcome = false, words.Prose(strings.TrimSpace(done.Summary+" "+undoButton.Replace(done.Chats)))
			w.failIfNeeded(control.None{}, err)
		})
		w.redraw()
	}
	act := w.button("", func() {
		setup := control.CodexSetup{Default: asDefault.Checked}
		// The box shows what a set-up does by itself, so only a change of it names a mode.
		switch {
		case resumable.Checked == shown.resumable:
		case resumable.Checked:
			setup.Mode = control.Resumable
		default:
			setup.Mode = control.Live
		}
		apply(setup)
	})
	undo := w.button("Undo", func() { apply(control.CodexSetup{Undo: true}) })
	s := newStep("3", row(0, undo, act),
		option(resumable, control.ResumableGain+" "+control.ResumablePrice),
		option(asDefault, "The Codex app and the IDE extension need this. It hides your other chats until you choose Undo."))
	return view[control.Provider]{s.object, func(p control.Provider) {
		done := w.status.Codex.IsSetUp()
		// The boxes follow the facts when those change, and the user in between.
		if facts := (codexChoices{!w.status.Codex.KeepsMode || p.Mode == control.Resumable, w.status.Codex.Default}); shown == nil || *shown != facts {
			shown = &facts
			tick(resumable, facts.resumable)
			tick(asDefault, facts.asDefault)
			asDefault.Enable()
			if facts.asDefault {
				asDefault.Disable() // only Undo takes it back
			}
		}
		showIf(done, undo)
		undo.enable(!busy)
		act.weighted(weightIf(p.SignedIn && words.CodexNeedsSetUp(w.status)))
		if done {
			s.show(true, "Codex is set up", cmp.Or(outcome, "Its settings follow the gateway's port, mode and models."))
			act.set("Update", !busy)
		} else {
			heading := "Set up Codex"
			if w.status.Codex.Missing {
				heading += ", if you use it"
			}
			s.show(false, heading, cmp.Or(outcome, "This adds a profile named grok, and keeps your other settings."))
			act.set("Set Up Codex", !busy)
		}
	}}
}

// undoButton names the button in the place of the command.
var undoButton = strings.NewReplacer("`gateway setup codex --undo`", "Undo")

type codexChoices struct{ resumable, asDefault bool }
