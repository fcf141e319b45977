package window

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/words"
)

var severityColors = map[turn.Severity]fyne.ThemeColorName{
	turn.Info: colorMuted, turn.Warning: theme.ColorNameWarning, turn.Fault: theme.ColorNameError,
}

func (w *Window) noticeView() view[control.Notice] {
	light, lightBox := dot(colorMuted)
	heading, detail, when := line(strong, ""), paragraph(caption, ""), label(caption, "")
	act, showRemedy := w.remedyButton()
	return view[control.Notice]{row(1, lightBox, column(1, row(0, heading, when), detail), act), func(n control.Notice) {
		if n.Resolved {
			n.Severity, n.Remedy = turn.Info, turn.Remedy{}
		}
		showRemedy(n.Remedy, n.Provider)
		light.tint(severityColors[n.Severity])
		heading.set(words.Join(words.Plain(n.Title), words.Plain(n.Project)))
		detail.setOrHide(words.Prose(n.Detail))
		times := ""
		if n.Count > 1 {
			times = words.Count(n.Count, "time")
		}
		when.set(words.Join(times, words.Ago(n.At, time.Now())))
	}}
}
