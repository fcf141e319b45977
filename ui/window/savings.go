package window

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
)

var (
	contexts     = []control.Context{control.StandardContext, control.LeanContext, control.FullContext}
	contextNames = []string{"Standard context", "Lean", "Full"}
	contextNotes = []string{
		"In resumable mode, Grok stops reading old tool results again at every step, and can recall any that it needs.",
		"As Standard, and conversations are compacted at about 70,000 tokens. It costs less, and Grok remembers less.",
		"Grok reads the whole conversation at every step, which costs about twice as much in a long one.",
	}
)

func (w *Window) savingsView() view[control.Savings] {
	guard, skills := widget.NewCheck("Loop guard", nil), widget.NewCheck("Micro-skills", nil)
	size, note := &widget.RadioGroup{Horizontal: true, Required: true, Options: contextNames}, paragraph(caption, "")
	save := func(bool) {
		chosen := contexts[max(slices.Index(contextNames, size.Selected), 0)]
		w.call(control.SetSavings, control.Savings{LoopGuard: guard.Checked, MicroSkills: skills.Checked, Context: chosen}, w.failIfNeeded)
	}
	guard.OnChanged, skills.OnChanged, size.OnChanged = save, save, func(string) { save(true) }
	object := section(line(strong, "Savings"), column(4,
		column(0, inset(0, -innerPadding, size), note),
		option(guard, "Asks Grok for another approach when a turn meets the same failure three times."),
		option(skills, "Remembers which commands work in each project. It stores their text on this machine.")))
	return view[control.Savings]{object, func(s control.Savings) {
		tick(guard, s.LoopGuard)
		tick(skills, s.MicroSkills)
		if i := slices.Index(contexts, cmp.Or(s.Context, control.StandardContext)); i >= 0 {
			note.set(contextNotes[i])
			if size.Selected != contextNames[i] {
				size.Selected = contextNames[i] // SetSelected would save it again
				size.Refresh()
			}
		}
	}}
}
