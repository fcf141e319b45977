package window

import (
	"strconv"

	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/intent"
)

func (w *Window) limitsView() view[control.Limits] {
	credit := widget.NewCheck("Use paid credit", nil)
	credit.OnChanged = func(on bool) {
		tick(credit, !on) // until the gateway says otherwise, since the question may be cancelled
		if on {
			w.Handle(intent.Intent{Verb: intent.AllowCredit})
		} else {
			w.Handle(intent.Intent{Verb: intent.ForbidCredit})
		}
	}
	var saved *control.Limits
	steps, percent, reserve, mistake := w.entry(), w.entry(), w.entry(), paragraph(caption, "")
	mistake.tint(theme.ColorNameError)
	read := func() control.Limits {
		return control.Limits{
			StepsPerMessage: number(steps), PercentPerMessage: number(percent), ReservePercent: number(reserve), PaidCredit: w.status.Limits.PaidCredit,
		}
	}
	apply := w.button("Apply Limits", func() {
		limits := read()
		w.call(control.SetLimits, limits, w.failIfNeeded)
	}).weighted(primary)
	check := func(string) {
		err := read().Validate()
		mistake.set(explain(err))
		apply.enable(err == nil && read() != w.status.Limits)
		reflow(w.content)
	}
	object := section(line(strong, "Limits"), column(8,
		even(
			numberField("Steps for one message", "0 for no limit", steps, check, apply),
			numberField("Allowance for one message", "%, 0 for no limit", percent, check, apply),
			numberField("Keep in reserve", "%", reserve, check, apply)),
		paragraph(caption, "Work stops at any of these and nothing is lost. In live mode the turn finishes first."),
		row(0, mistake, apply), rule(), option(credit, control.CreditWarning)))
	return view[control.Limits]{object, func(l control.Limits) {
		tick(credit, l.PaidCredit)
		if l.PaidCredit = false; saved == nil || *saved != l { // what is being typed is left alone
			saved = &l
			steps.SetText(strconv.Itoa(l.StepsPerMessage))
			percent.SetText(strconv.Itoa(l.PercentPerMessage))
			reserve.SetText(strconv.Itoa(l.ReservePercent))
		}
		check("")
	}}
}
