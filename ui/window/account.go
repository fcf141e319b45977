package window

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/words"
)

func (w *Window) accountView(signIn func()) view[control.Provider] {
	name, who, reconnect := line(title, ""), line(caption, ""), w.button("Reconnect…", signIn)
	left, resets, allowance := line(subtitle, ""), line(caption, ""), newMeter()
	forecast, credit := line(caption, ""), paragraph(caption, "")
	slots, mode, capacity := line(subtitle, ""), line(caption, ""), newMeter()
	object := column(14, row(0, column(0, name, who), reconnect),
		even(card(column(7, left, allowance.object, resets, forecast, credit)), card(column(7, slots, capacity.object, mode))))
	return view[control.Provider]{object, func(p control.Provider) {
		name.set(words.Plain(p.Label))
		who.set(words.Join(words.Account(p), words.Plain(p.Plan)))
		reconnect.enable(p.CLI.Path != "")
		showIf(p.SignedIn, reconnect) // or else the banner has the button

		m := words.ReadMeter(p.Allowance, time.Now())
		left.set(m.Figure)
		resets.set(allowanceNote(m, p.Allowance))
		forecast.setOrHide(words.Capital(m.Forecast))
		credit.setOrHide(words.Credit(p.Allowance, w.status.Limits))
		allowance.set(float32(m.Left)/100, allowanceColor(m))

		slots.set(words.Capacity(p))
		mode.set(modeNames[p.Mode] + " mode")
		fill := theme.ColorNameSuccess
		if p.Capacity.Remaining == 0 {
			fill = theme.ColorNameWarning
		}
		capacity.set(float32(p.Capacity.Live)/float32(max(p.Capacity.Max, 1)), fill)
	}}
}

func allowanceNote(m words.Meter, a control.Allowance) string {
	switch {
	case m.Old && a.CheckedAt != nil:
		return words.Join("Read "+words.Ago(*a.CheckedAt, time.Now()), m.Resets)
	case m.Resets != "":
		return "The allowance " + m.Resets
	case m.Known:
		return "Grok did not say when it resets"
	default:
		return "Grok has given no figure"
	}
}

func allowanceColor(m words.Meter) fyne.ThemeColorName {
	switch {
	case m.Old:
		return theme.ColorNameDisabled
	case m.Left <= 10:
		return theme.ColorNameError
	default:
		return theme.ColorNamePrimary
	}
}
