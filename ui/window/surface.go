package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A surface is a rounded rectangle that keeps to the theme when that changes.
type surface struct {
	widget.BaseWidget
	shape      canvas.Rectangle
	fill, edge fyne.ThemeColorName
}

func newSurface(fill fyne.ThemeColorName, radius float32) *surface {
	s := &surface{fill: fill}
	s.shape.CornerRadius = radius
	s.ExtendBaseWidget(s)
	return s
}

func (s *surface) CreateRenderer() fyne.WidgetRenderer {
	s.paint()
	return widget.NewSimpleRenderer(&s.shape)
}

func (s *surface) Refresh() {
	s.paint()
	s.BaseWidget.Refresh()
}

func (s *surface) paint() {
	s.shape.FillColor = theme.Color(s.fill)
	if s.edge != "" {
		s.shape.StrokeColor, s.shape.StrokeWidth = theme.Color(s.edge), 1
	}
}

func (s *surface) tint(fill fyne.ThemeColorName) {
	if s.fill != fill {
		s.fill = fill
		s.Refresh()
	}
}

func card(content fyne.CanvasObject) *fyne.Container {
	back := newSurface(colorCard, 10)
	back.edge = theme.ColorNameSeparator
	return container.NewStack(back, inset(12, 16, content))
}

func rule() *surface { return newSurface(theme.ColorNameSeparator, 0) }

func dot(fill fyne.ThemeColorName) (*surface, fyne.CanvasObject) {
	s := newSurface(fill, 4.5)
	return s, fixedSize(9, 9, s)
}

// A meter is a bar that is lit for a share of its length.
type meter struct {
	object     *fyne.Container
	track, lit *surface
	share      float32
}

func newMeter() *meter {
	m := &meter{track: newSurface(colorTrack, 4), lit: newSurface(theme.ColorNamePrimary, 4)}
	m.object = container.New(m, m.track, m.lit)
	return m
}

func (m *meter) set(share float32, fill fyne.ThemeColorName) {
	m.share = min(share, 1)
	m.lit.tint(fill)
	showIf(share > 0, m.lit)
}

func (m *meter) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(40, 8) }

func (m *meter) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	m.track.Resize(size)
	m.lit.Resize(fyne.NewSize(max(size.Width*m.share, size.Height), size.Height))
}
