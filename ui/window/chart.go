package window

import (
	"cmp"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/words"
)

// dollars is the part of a spend that has a price.
func dollars(s control.Spend) float64 { return *cmp.Or(s.CostUSD, new(0.0)) }

// roundUp gives the top of a scale: 1, 2 or 5 times a power of ten, and at least ten cents.
func roundUp(dollars float64) float64 {
	for unit := 0.1; ; unit *= 10 {
		for _, top := range []float64{unit, 2 * unit, 5 * unit} {
			if top >= dollars {
				return top
			}
		}
	}
}

// A chart has a bar for each day's cost, and words the day under the pointer.
type chart struct {
	widget.BaseWidget
	object               fyne.CanvasObject
	bars                 *fyne.Container
	readout, first, last *text
	top                  *text // of the scale
	days                 []control.DayUsage
	peak                 control.DayUsage
}

func newChart() *chart {
	c := &chart{readout: line(caption, ""), first: line(caption, ""), last: label(caption, "Today")}
	c.ExtendBaseWidget(c)
	c.bars = container.New(barLayout{c})
	c.top = line(caption, "")
	c.object = column(6, column(1, line(strong, "Last 30 days"), c.readout), column(0, c.top, rule(), c, rule()), row(0, c.first, c.last))
	return c
}

func (c *chart) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(c.bars) }

func (c *chart) show(days []control.DayUsage) {
	c.days, c.peak = days, control.DayUsage{}
	for _, day := range days {
		if cmp.Or(cmp.Compare(dollars(day.Spend), dollars(c.peak.Spend)), cmp.Compare(day.ModelCalls, c.peak.ModelCalls)) > 0 {
			c.peak = day
		}
	}
	for len(c.bars.Objects) < len(days) {
		c.bars.Objects = append(c.bars.Objects, newSurface(theme.ColorNamePrimary, 0))
	}
	c.top.set(fmt.Sprintf("$%.2f", roundUp(dollars(c.peak.Spend))))
	if len(days) > 0 {
		c.first.set(dayName(days[0]))
	}
	c.MouseOut()
	c.bars.Refresh()
}

func dayName(day control.DayUsage) string {
	date, _ := time.Parse(time.DateOnly, day.Day) // the ledger wrote it in this form
	return date.Format("Mon 2 Jan")
}

func dayWords(day control.DayUsage) string {
	return words.Join(dayName(day), headline(day.Spend), words.Count(int(day.ModelCalls), "model call"))
}

func (c *chart) MouseIn(e *desktop.MouseEvent) { c.MouseMoved(e) }

func (c *chart) MouseMoved(e *desktop.MouseEvent) {
	if i := int(e.Position.X / c.Size().Width * float32(len(c.days))); i >= 0 && i < len(c.days) {
		c.readout.set(dayWords(c.days[i]))
	}
}

func (c *chart) MouseOut() {
	if c.peak.ModelCalls == 0 {
		c.readout.set("Nothing has been spent yet.")
	} else {
		c.readout.set("Busiest: " + dayWords(c.peak))
	}
}

type barLayout struct{ chart *chart }

func (barLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(240, 200) }

func (l barLayout) Layout(parts []fyne.CanvasObject, size fyne.Size) {
	step := size.Width / float32(len(l.chart.days))
	top := roundUp(dollars(l.chart.peak.Spend))
	for d, day := range l.chart.days {
		height := max(size.Height*float32(dollars(day.Spend)/top), 1) // any use at all shows
		showIf(day.ModelCalls > 0, parts[d])
		parts[d].Move(fyne.NewPos(step*(float32(d)+0.15), size.Height-height))
		parts[d].Resize(fyne.NewSize(step*0.7, height))
	}
}
