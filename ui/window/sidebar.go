package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/assets"
	"gateway/engine/control"
)

const sidebarWidth = 184

type sidebar struct {
	object  fyne.CanvasObject
	entries []sidebarEntry
	demo    fyne.CanvasObject
	version *text
}

type sidebarEntry struct {
	screen    *screen
	highlight *surface
}

func (w *Window) newSidebar(screens ...*screen) *sidebar {
	s := &sidebar{version: line(caption, "")}
	icon := fyne.NewStaticResource("icon.png", assets.AppIcon(128))
	w.native.SetIcon(icon)
	links := column(2, inset(8, 0, row(1, fixedSize(36, 36, canvas.NewImageFromResource(icon)), line(strong, "Grok Gateway"))))
	for _, target := range screens {
		link := w.button(target.name, func() { w.turnTo(target) })
		link.Icon, link.Alignment, link.Importance = target.icon, widget.ButtonAlignLeading, quiet
		entry := sidebarEntry{target, newSurface(colorNone, 7)}
		s.entries = append(s.entries, entry)
		links.Add(container.NewStack(link, entry.highlight)) // on top, or hovering would hide it
	}
	s.demo = container.NewStack(newSurface(colorCaution, 7),
		inset(8, 10, column(2, label(strong, "Demo"), paragraph(caption, "All of this is made up, and nothing is spent."))))
	foot := column(10, s.demo, inset(0, innerPadding, s.version))
	s.object = container.NewStack(newSurface(colorSidebar, 0), inset(12, 10, container.NewBorder(links, foot, nil, nil)))
	return s
}

func (s *sidebar) show(status control.Status, current *screen) {
	for _, entry := range s.entries {
		if entry.screen == current {
			entry.highlight.tint(theme.ColorNameSelection)
		} else {
			entry.highlight.tint(colorNone)
		}
	}
	showIf(status.Demo, s.demo)
	s.version.set("Version " + status.Version)
	reflow(s.object)
}

// besideLayout puts the sidebar and the screen side by side, with no gap.
type besideLayout struct{}

func (besideLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[1].MinSize().AddWidthHeight(sidebarWidth, 0)
}

func (besideLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(fyne.NewSize(sidebarWidth, size.Height))
	objects[1].Resize(size.SubtractWidthHeight(sidebarWidth, 0))
	objects[1].Move(fyne.NewPos(sidebarWidth, 0))
}
