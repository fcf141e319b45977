package window

import (
	"fyne.io/fyne/v2"

	"gateway/engine/control"
)

// clientsCard offers the other clients that are installed, and what any program needs.
// Fetching fills in the connection.
func (w *Window) clientsCard(connection *control.Connection) (object fyne.CanvasObject, fetch func()) {
	launchers := newRuledList(func(l control.Launcher) string { return l.Client }, w.launcherView)
	address, below := line(caption, ""), rule()
	object = section(line(strong, "Other clients"), column(8, launchers.box, below,
		row(0, column(0, line(body, "Anything that speaks OpenAI's or Anthropic's API"), address),
			w.copyButton("Copy Base URL", func() string { return connection.Endpoint }),
			w.copyButton("Copy Key", func() string { return connection.Token })),
		paragraph(caption, "Anthropic's SDKs take the base URL without its /v1. Tool loops need resumable mode.")))
	object.Hide()
	return object, func() {
		w.call(control.GetConnection, control.None{}, func(c control.Connection, err error) {
			*connection = c
			showIf(err == nil, object) // the banner says what is wrong
			showIf(len(c.Launchers) > 0, below)
			launchers.show(c.Launchers)
			address.set(c.Endpoint)
		})
	}
}

func (w *Window) launcherView() view[control.Launcher] {
	name, start := line(body, ""), line(caption, "")
	object := row(0, column(0, name, start), w.copyButton("Copy", func() string { return start.segment.Text }))
	return view[control.Launcher]{object, func(l control.Launcher) {
		name.set(l.Client)
		start.set(l.Command)
	}}
}
