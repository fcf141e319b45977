package window

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/words"
)

// A paceChart draws the allowance that is gone against an even pace, over one period.
type paceChart struct {
	widget.BaseWidget
	object, forecastKey  fyne.CanvasObject
	readout, first, last *text
	strokes              []stroke
}

// A stroke joins two points, whose x is a share of the period and y of the allowance.
type stroke struct {
	from, to fyne.Position
	color    fyne.ThemeColorName
	width    float32
}

func newPaceChart() *paceChart {
	c := &paceChart{readout: line(caption, ""), first: line(caption, ""), last: label(caption, "")}
	c.ExtendBaseWidget(c)
	key := func(name string, color fyne.ThemeColorName) fyne.CanvasObject {
		_, swatch := dot(color)
		return row(1, swatch, label(caption, name))
	}
	c.forecastKey = key("Forecast", colorForecast)
	heading := row(0, line(strong, "Allowance this period"), key("Used", theme.ColorNamePrimary), c.forecastKey, key("Even pace", colorMuted))
	c.object = card(column(6, column(1, heading, c.readout), column(0, rule(), c, rule()), row(0, c.first, c.last)))
	c.object.Hide()
	return c
}

func (c *paceChart) show(a control.Allowance, readings []control.Reading) {
	now := time.Now()
	meter := words.ReadMeter(a, now)
	known := meter.Known && a.CheckedAt != nil && a.StartedAt != nil && a.ResetsAt != nil && a.ResetsAt.After(*a.StartedAt)
	if showIf(known, c.object); !known {
		return
	}
	c.readout.set(words.Join(meter.Figure, meter.Forecast))
	c.first.set(a.StartedAt.Local().Format("Mon 2 Jan"))
	c.last.set(words.Capital(meter.Resets))
	point := func(at time.Time, used float64) fyne.Position {
		x := float64(at.Sub(*a.StartedAt)) / float64(a.ResetsAt.Sub(*a.StartedAt))
		return fyne.NewPos(float32(min(max(x, 0), 1)), float32(min(max(used/100, 0), 1)))
	}
	c.strokes = []stroke{{fyne.NewPos(0, 0), fyne.NewPos(1, 1), colorMuted, 1}}
	var pen fyne.Position
	for _, r := range append(slices.Clip(readings), control.Reading{At: *a.CheckedAt, UsedPercent: *a.UsedPercent}) {
		if next := point(r.At, r.UsedPercent); next.X > pen.X {
			c.strokes, pen = append(c.strokes, stroke{pen, next, theme.ColorNamePrimary, 2.5}), next
		}
	}
	if showIf(a.RunsOutAt != nil, c.forecastKey); a.RunsOutAt != nil {
		c.strokes = append(c.strokes, stroke{pen, point(*a.RunsOutAt, 100), colorForecast, 2.5})
	}
	c.Refresh()
}

func (c *paceChart) CreateRenderer() fyne.WidgetRenderer {
	r := &paceRenderer{chart: c}
	r.Refresh()
	return r
}

type paceRenderer struct {
	chart *paceChart
	lines []fyne.CanvasObject
}

func (*paceRenderer) MinSize() fyne.Size             { return fyne.NewSize(240, 110) }
func (r *paceRenderer) Objects() []fyne.CanvasObject { return r.lines }
func (*paceRenderer) Destroy()                       {}

func (r *paceRenderer) Refresh() {
	r.lines = nil
	for _, s := range r.chart.strokes {
		r.lines = append(r.lines, &canvas.Line{StrokeColor: theme.ColorForWidget(s.color, r.chart), StrokeWidth: s.width})
	}
	r.Layout(r.chart.Size())
	canvas.Refresh(r.chart)
}

func (r *paceRenderer) Layout(size fyne.Size) {
	place := func(p fyne.Position) fyne.Position { return fyne.NewPos(p.X*size.Width, (1-p.Y)*size.Height) }
	for i, object := range r.lines {
		drawn, s := object.(*canvas.Line), r.chart.strokes[i]
		drawn.Position1, drawn.Position2 = place(s.from), place(s.to)
	}
}
