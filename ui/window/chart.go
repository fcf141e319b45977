package window

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/words"
)

// series are the parts of a day's bar, from the bottom up.
var series = []struct {
	name   string
	color  fyne.ThemeColorName
	tokens func(control.Spend) int64
}{
	{"Fresh input", theme.ColorNamePrimary, func(s control.Spend) int64 { return s.FreshInputTokens }},
	{"Cached input", colorCached, func(s control.Spend) int64 { return s.CachedInputTokens }},
	{"Output", theme.ColorNameSuccess, func(s control.Spend) int64 { return s.OutputTokens }},
}

// A chart has a bar for each day, and words the day under the pointer.
type chart struct {
	widget.BaseWidget
	object               fyne.CanvasObject
	bars                 *fyne.Container
	readout, first, last *text
	days                 []control.DayUsage
	peak                 control.DayUsage
}

func newChart() *chart {
	c := &chart{readout: line(caption, ""), first: line(caption, ""), last: label(caption, "Today")}
	c.ExtendBaseWidget(c)
	c.bars = container.New(barLayout{c})
	heading := row(0, line(strong, "Last 30 days"))
	for _, s := range series {
		_, swatch := dot(s.color)
		heading.Add(row(1, swatch, label(caption, s.name)))
	}
	c.object = column(6, column(1, heading, c.readout), column(0, c, rule()), row(0, c.first, c.last))
	return c
}

func (c *chart) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(c.bars) }

func (c *chart) show(days []control.DayUsage) {
	c.days, c.peak = days, control.DayUsage{}
	for _, day := range days {
		if day.Tokens() > c.peak.Tokens() {
			c.peak = day
		}
	}
	for len(c.bars.Objects) < len(days)*len(series) {
		c.bars.Objects = append(c.bars.Objects, newSurface(series[len(c.bars.Objects)%len(series)].color, 0))
	}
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
	return words.Join(dayName(day), control.Abbreviate(day.Tokens())+" tokens", day.CacheShare()+" cached", "cost "+day.Cost())
}

func (c *chart) MouseIn(e *desktop.MouseEvent) { c.MouseMoved(e) }

func (c *chart) MouseMoved(e *desktop.MouseEvent) {
	if i := int(e.Position.X / c.Size().Width * float32(len(c.days))); i >= 0 && i < len(c.days) {
		c.readout.set(dayWords(c.days[i]))
	}
}

func (c *chart) MouseOut() {
	if c.peak.Tokens() == 0 {
		c.readout.set("Nothing has been spent yet.")
	} else {
		c.readout.set("Busiest: " + dayWords(c.peak))
	}
}

type barLayout struct{ chart *chart }

func (barLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(240, 200) }

func (l barLayout) Layout(parts []fyne.CanvasObject, size fyne.Size) {
	step := size.Width / float32(len(l.chart.days))
	for d, day := range l.chart.days {
		top := size.Height
		for i, s := range series {
			part, tokens := parts[d*len(series)+i], s.tokens(day.Spend)
			showIf(tokens > 0, part)
			if tokens > 0 {
				// Whole points leave no seams, and any use at all shows.
				height := max(float32(int64(size.Height-4)*tokens/l.chart.peak.Tokens()), 1)
				top -= height
				part.Move(fyne.NewPos(step*(float32(d)+0.15), top))
				part.Resize(fyne.NewSize(step*0.7, height))
			}
		}
	}
}
