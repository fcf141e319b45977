package window

import (
	"cmp"

	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

const nodeDownloads = "https://nodejs.org/en/download"

// install shows its progress in the checklist, and leads into the sign-in.
func (w *Window) install(release control.Release) {
	w.turnTo(w.setup)
	if w.installing || w.status.Installation != nil {
		return
	}
	w.installing = true
	w.call(control.InstallCLI, release, func(outcome string, err error) {
		w.installing = false
		switch providers := w.status.Providers; {
		case err != nil:
			w.fail(err)
		case len(providers) > 0 && !providers[0].SignedIn:
			w.signIn(providers[0].ID)
		default:
			w.tell("Done", outcome)
		}
	})
	w.redraw()
}

func (w *Window) cliStep() view[control.Provider] {
	var remedy intent.Intent
	act := w.button("", func() { w.Handle(remedy) })
	getNode := w.button("Get Node.js", func() { w.OpenBrowser(nodeDownloads) }).weighted(primary)
	buttons, progress := row(0, getNode, act), newMeter()
	s := newStep("1", buttons, progress.object)
	return view[control.Provider]{s.object, func(p control.Provider) {
		busy := w.installing || w.status.Installation != nil
		trouble := cmp.Or(p.CLI.Trouble, w.outdated(p.ID))
		showIf(busy, s.extras...)
		showIf(!busy && trouble != nil, buttons)
		switch {
		case busy:
			now := *cmp.Or(w.status.Installation, &control.Installation{Stage: control.Downloading})
			progress.set(float32(now.Share), theme.ColorNamePrimary)
			s.show(false, "Install the Grok CLI", words.Installation(now))
		case trouble == nil:
			s.show(true, "The Grok CLI is installed", words.Join(words.Shorten(p.CLI.Path, 56), words.Plain(p.CLI.Version), selfTestWords(p.CLI.SelfTest)))
		default:
			remedy = intent.Remedy(trouble.Remedy, p.ID, w.status)
			heading, detail, label := trouble.Title, words.Prose(trouble.Detail), trouble.Remedy.Button()
			if trouble.Remedy.Action == turn.InstallCLI {
				heading, label = "Install the Grok CLI", "Install"
				detail = "The gateway fetches xAI's program with npm, about 50 MB, for its own use."
			}
			needsNode := p.CLI.NeedsNode && remedy.Verb != intent.Reload
			if needsNode {
				detail = "This needs npm, which comes with Node.js. Install Node.js, and then choose " + label + "."
			}
			showIf(needsNode, getNode)
			act.weighted(weightIf(!needsNode)).set(label, true)
			s.show(false, heading, detail)
		}
	}}
}

// outdated is xAI's rejection of a provider's CLI, while that stands.
func (w *Window) outdated(provider string) *control.Notice {
	for _, n := range w.status.Notices {
		if n.Provider == provider && !n.Resolved && n.Remedy.Action == turn.InstallLatest {
			return &n
		}
	}
	return nil
}

func selfTestWords(test *control.SelfTest) string {
	switch {
	case test == nil:
		return ""
	case test.Verdict == control.Passed:
		return "passed its self-test"
	default:
		return "Doctor has a note on its self-test"
	}
}
