//go:build cgo && (darwin || desktop)

package tray

import (
	"slices"
	"sync/atomic"

	"fyne.io/systray"

	"gateway/ui/intent"
	"gateway/ui/menu"
)

// A bar is the native menu. Each call to systray is a round trip to the panel
// or the main thread, so it makes one only for what has changed.
type bar struct {
	click    func(intent.Intent)
	shown    *menu.Menu
	sections [][]*item
}

func (b *bar) draw(m menu.Menu) {
	if b.shown == nil || b.shown.Icon != m.Icon {
		setIcon(m.Icon)
	}
	if b.shown == nil || b.shown.Count != m.Count || b.shown.Tooltip != m.Tooltip {
		setCaption(m)
	}
	b.shown = &m
	if !slices.EqualFunc(b.sections, m.Sections, func(items []*item, rows []menu.Row) bool { return len(items) == len(rows) }) {
		b.rebuild(m.Sections)
	}
	for s, rows := range m.Sections {
		for r, row := range rows {
			b.sections[s][r].show(row, b.click)
		}
	}
}

func (b *bar) rebuild(sections [][]menu.Row) {
	if b.sections != nil {
		systray.ResetMenu()
	}
	b.sections = make([][]*item, len(sections))
	for s, rows := range sections {
		if s > 0 {
			systray.AddSeparator()
		}
		for _, row := range rows {
			if row.Checkable {
				b.sections[s] = append(b.sections[s], newItem(systray.AddMenuItemCheckbox("", "", false), b.click))
			} else {
				b.sections[s] = append(b.sections[s], newItem(systray.AddMenuItem("", ""), b.click))
			}
		}
	}
}

type item struct {
	native  *systray.MenuItem
	row     atomic.Pointer[menu.Row] // as shown; the click's goroutine reads it too
	submenu []*item
}

func newItem(native *systray.MenuItem, click func(intent.Intent)) *item {
	it := &item{native: native}
	it.row.Store(&menu.Row{})
	native.Hide()
	go func() {
		for range native.ClickedCh { // closed when the item is removed
			go click(it.row.Load().Intent)
		}
	}()
	return it
}

func (it *item) show(row menu.Row, click func(intent.Intent)) {
	if row.Label == "" {
		if it.row.Swap(&menu.Row{}).Label != "" {
			it.native.Hide()
		}
		return
	}
	was := it.row.Swap(&row)
	if row.Label != was.Label {
		it.native.SetTitle(nativeLabel(row))
	}
	if row.Tooltip != was.Tooltip {
		it.native.SetTooltip(row.Tooltip)
	}
	if row.State != was.State {
		setDot(it.native, row.State)
	}
	toggle(!it.native.Disabled(), row.Enabled(), it.native.Enable, it.native.Disable)
	toggle(it.native.Checked(), row.Checked, it.native.Check, it.native.Uncheck)
	for i, child := range row.Submenu {
		if i == len(it.submenu) && child.Checkable {
			it.submenu = append(it.submenu, newItem(it.native.AddSubMenuItemCheckbox("", "", false), click))
		} else if i == len(it.submenu) {
			it.submenu = append(it.submenu, newItem(it.native.AddSubMenuItem("", ""), click))
		}
		it.submenu[i].show(child, click)
	}
	if was.Label == "" {
		it.native.Show()
	}
}

func toggle(is, wanted bool, on, off func()) {
	if wanted && !is {
		on()
	} else if is && !wanted {
		off()
	}
}
