package window

import (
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
	steps, percent, reserve, mistake := w.entry(), w.entry(), w.entry(), paragraph(caption, "")
	mistake.tint(theme.ColorNameError)
	read := func() control.Limits {
		return control.Limits{
			StepsPerMessage: number(steps), PercentPerMessage: number(percent), ReservePercent: number(reserve), PaidCredit: w.status.Limits.PaidCredit,
		}
	}
	apply := func() {
		if limits := read(); limits.Validate() == nil && limits != w.status.Limits {
			w.save(control.SetLimits, limits)
		}
	}
	check := func() {
		mistake.setOrHide(explain(read().Validate()))
		reflow(w.content)
	}
	object := section(line(strong, "Limits"), column(8,
		even(
			w.numberField("Steps for one message", "0 for no limit", steps, check, apply),
			w.numberField("Allowance for one message", "%, 0 for no limit", percent, check, apply),
			w.numberField("Keep in reserve", "%", reserve, check, apply)),
		paragraph(caption, "Work stops at any of these and nothing is lost. In live mode the turn finishes first."),
		mistake, rule(), option(credit, control.CreditWarning)))
	return view[control.Limits]{object, func(l control.Limits) {
		tick(credit, l.PaidCredit)
		steps.load(l.StepsPerMessage)
		percent.load(l.PercentPerMessage)
		reserve.load(l.ReservePercent)
		check()
	}}
}
