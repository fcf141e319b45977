package words

import (
	"fmt"
	"math"
	"time"

	"gateway/engine/control"
)

// A Meter is an allowance as it reads at one moment.
type Meter struct {
	Known bool
	// Left is a percentage, and is 0 only when nothing at all is left.
	Left int
	Old  bool
	// Figure is such as "62% left". Resets and Forecast are empty when nobody knows.
	Figure, Resets, Forecast string
}

// ReadMeter works out for itself whether a figure has aged, because the passing
// of time brings no new status.
func ReadMeter(a control.Allowance, now time.Time) Meter {
	m := Meter{Figure: "Allowance unknown"}
	if a.ResetsAt != nil && a.ResetsAt.After(now) {
		m.Resets = "resets " + control.Moment(*a.ResetsAt, now)
	} else if a.ResetsAt != nil && a.CheckedAt != nil && a.ResetsAt.After(*a.CheckedAt) {
		return m // the figure belongs to a period that is over
	}
	if a.UsedPercent == nil {
		return m
	}
	m.Known = true
	if left := min(100-*a.UsedPercent, 100); left > 0 {
		m.Left = max(int(math.Round(left)), 1)
	}
	m.Figure = fmt.Sprintf("%d%% left", m.Left)
	m.Old = a.Old || a.CheckedAt != nil && now.Sub(*a.CheckedAt) > control.OldAfter
	if m.Old {
		m.Figure += " (old)"
	}
	m.Forecast = forecast(a, now, m.Old)
	return m
}

func forecast(a control.Allowance, now time.Time, old bool) string {
	switch {
	case a.Lasts:
		return "lasts until the reset"
	case a.RunsOutAt != nil && a.RunsOutAt.After(now.Add(time.Hour)):
		return "runs out about " + control.Moment(a.RunsOutAt.Round(time.Hour), now)
	case a.RunsOutAt != nil && !old:
		return "runs out within the hour"
	default:
		return ""
	}
}

// Credit says how much paid credit there is and whether it may be used. It is
// empty when there is none.
func Credit(a control.Allowance, limits control.Limits) string {
	switch {
	case a.CreditUSD <= 0:
		return ""
	case limits.PaidCredit:
		return fmt.Sprintf("$%.2f of paid credit, used after the allowance", a.CreditUSD)
	default:
		return fmt.Sprintf("$%.2f of paid credit, not used", a.CreditUSD)
	}
}
