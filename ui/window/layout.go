package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// Fyne's boxes have one gap for all, and ask a paragraph for its height before
// they tell it its width. These layouts take a gap, and ask afterwards.

func heightAt(o fyne.CanvasObject, width float32) float32 {
	o.Resize(fyne.NewSize(width, o.Size().Height))
	return o.MinSize().Height
}

func visible(objects []fyne.CanvasObject) (shown []fyne.CanvasObject) {
	for _, o := range objects {
		if o.Visible() {
			shown = append(shown, o)
		}
	}
	return shown
}

type columnLayout struct{ gap float32 }

func column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(columnLayout{gap}, objects...)
}

func (l columnLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range visible(objects) {
		least := o.MinSize()
		size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height+l.gap)
	}
	return fyne.NewSize(size.Width, max(size.Height-l.gap, 0))
}

func (l columnLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var y float32
	for _, o := range visible(objects) {
		o.Resize(fyne.NewSize(size.Width, heightAt(o, size.Width)))
		o.Move(fyne.NewPos(0, y))
		y += o.Size().Height + l.gap
	}
}

// rowLayout centres its objects on one line, and gives one of them the spare width.
type rowLayout struct{ stretch fyne.CanvasObject }

const rowGap = 10

func row(stretch int, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(rowLayout{objects[stretch]}, objects...)
}

func (rowLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range visible(objects) {
		least := o.MinSize()
		size = fyne.NewSize(size.Width+least.Width+rowGap, max(size.Height, least.Height))
	}
	return fyne.NewSize(max(size.Width-rowGap, 0), size.Height)
}

func (l rowLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	spare := size.Width - l.MinSize(objects).Width
	var x float32
	for _, o := range visible(objects) {
		width := o.MinSize().Width
		if o == l.stretch {
			width += spare
		}
		o.Resize(fyne.NewSize(width, heightAt(o, width)))
		o.Move(fyne.NewPos(x, (size.Height-o.Size().Height)/2))
		x += width + rowGap
	}
}

type widthLayout struct{ width float32 }

func fixedWidth(width float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(widthLayout{width}, o)
}

func (l widthLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(l.width, heightAt(objects[0], l.width))
}

func (l widthLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(fyne.NewSize(l.width, size.Height))
}

func fixedSize(width, height float32, o fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, height), o)
}

func inset(vertical, horizontal float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), o)
}

// evenLayout makes columns of equal width.
type evenLayout struct{ gap float32 }

func even(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(evenLayout{gap: 12}, objects...)
}

func (l evenLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range objects {
		size = size.Max(o.MinSize())
	}
	return fyne.NewSize((size.Width+l.gap)*float32(len(objects))-l.gap, size.Height)
}

func (l evenLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	step := (size.Width + l.gap) / float32(len(objects))
	for i, o := range objects {
		o.Resize(fyne.NewSize(step-l.gap, size.Height))
		o.Move(fyne.NewPos(step*float32(i), 0))
	}
}

// reflow lays a tree out again. Refresh would too, but would draw all its text anew.
func reflow(o fyne.CanvasObject) {
	if c, ok := o.(*fyne.Container); ok && c.Visible() {
		for _, child := range c.Objects {
			reflow(child)
		}
		c.Layout.Layout(c.Objects, c.Size())
	}
}

func showIf(shown bool, objects ...fyne.CanvasObject) {
	for _, o := range objects {
		if shown && !o.Visible() {
			o.Show()
		} else if !shown && o.Visible() {
			o.Hide()
		}
	}
}
