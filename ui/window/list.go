package window

import "fyne.io/fyne/v2"

// A view shows one value, again and again, on the same widgets.
type view[T any] struct {
	object fyne.CanvasObject
	show   func(T)
}

// A list keeps each item's view for as long as the item is there, so that an
// update takes away neither the keyboard's focus nor a half-made click.
type list[T any] struct {
	box     *fyne.Container
	key     func(T) string
	newView func() view[T]
	views   map[string]view[T]
	// ruled lists have a line between items.
	ruled bool
	rules []fyne.CanvasObject
}

func newList[T any](gap float32, key func(T) string, newView func() view[T]) *list[T] {
	return &list[T]{box: column(gap), key: key, newView: newView}
}

func newRuledList[T any](key func(T) string, newView func() view[T]) *list[T] {
	l := newList(8, key, newView)
	l.ruled = true
	return l
}

func (l *list[T]) show(items []T) {
	views := make(map[string]view[T], len(items))
	var objects []fyne.CanvasObject
	for i, item := range items {
		v, kept := l.views[l.key(item)]
		if !kept {
			v = l.newView()
		}
		v.show(item)
		if l.ruled && i > 0 {
			if len(l.rules) < i {
				l.rules = append(l.rules, rule())
			}
			objects = append(objects, l.rules[i-1])
		}
		views[l.key(item)], objects = v, append(objects, v.object)
	}
	l.views, l.box.Objects = views, objects
	showIf(len(items) > 0, l.box)
}
