package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/words"
)

func (w *Window) doctorScreen() *screen {
	var report string
	findings, verdict := column(8), line(strong, "")
	results := card(findings)
	copyReport, again := w.copyButton("Copy Report", func() string { return report }), w.button("Check Again", nil)
	retest := w.button("Repeat Self-Test", nil)
	examine := func(selfTest bool) {
		if again.Disabled() {
			return
		}
		verdict.set("Checking…")
		again.enable(false)
		retest.enable(false)
		copyReport.enable(false)
		showIf(len(findings.Objects) > 0, results)
		request(w, func() (control.Report, error) { return w.examine(selfTest) }, func(found control.Report, err error) {
			again.enable(true)
			retest.enable(true)
			if err != nil {
				verdict.set(words.Sentence(err.Error()))
				return
			}
			report, findings.Objects = found.String(), nil
			for i, f := range found.Findings {
				if i > 0 {
					findings.Objects = append(findings.Objects, rule())
				}
				findings.Objects = append(findings.Objects, w.findingRow(f))
			}
			showIf(true, results)
			copyReport.enable(true)
			verdict.set(summary(found))
		})
	}
	again.OnTapped, retest.OnTapped = func() { examine(false) }, func() { examine(true) }
	return &screen{name: "Doctor", icon: theme.SearchIcon(), enter: again.OnTapped, object: column(16,
		pageHeading("Doctor", "Checks the whole set-up without spending allowance. The report is safe to paste into a bug report."),
		column(8, row(0, inset(0, 2, verdict), copyReport, retest, again), results))}
}

func (w *Window) examine(selfTest bool) (control.Report, error) {
	if selfTest {
		if _, err := control.TestCLI.Call(w.ctx, w.Gateway, true); err != nil {
			return control.Report{}, err
		}
	}
	return control.Doctor.Call(w.ctx, w.Gateway, control.None{})
}

func summary(report control.Report) string {
	counts := map[control.Verdict]int{}
	for _, f := range report.Findings {
		counts[f.Verdict]++
	}
	switch {
	case counts[control.Failed] > 0:
		return words.Count(counts[control.Failed], "check") + " failed"
	case counts[control.Caution] > 0:
		return "Nothing failed, with " + words.Count(counts[control.Caution], "note")
	default:
		return "All checks passed"
	}
}

func (w *Window) findingRow(f control.Finding) fyne.CanvasObject {
	var icon fyne.Resource
	switch f.Verdict {
	case control.Passed:
		icon = theme.NewSuccessThemedResource(theme.ConfirmIcon())
	case control.Caution:
		icon = theme.NewWarningThemedResource(theme.WarningIcon())
	default:
		icon = theme.NewErrorThemedResource(theme.ErrorIcon())
	}
	fix := paragraph(body, "")
	fix.setOrHide(words.Prose(f.Fix))
	act, showRemedy := w.remedyButton()
	showRemedy(f.Remedy, "")
	return row(2, widget.NewIcon(icon), fixedWidth(130, paragraph(strong, f.Name)), column(2, paragraph(caption, words.Prose(f.Detail)), fix), act)
}
