package window

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

func providerID(p control.Provider) string { return p.ID }

func (w *Window) sessionsScreen() *screen {
	providers := newList(28, providerID, w.providerView)
	notices := newRuledList(func(n control.Notice) string { return strconv.Itoa(n.Seq) }, w.noticeView)
	recent := section(line(strong, "Recent endings and refusals"), notices.box)
	return &screen{name: "Conversations", icon: theme.ListIcon(), object: column(16, providers.box, recent), update: func() {
		providers.show(w.status.Providers)
		others := slices.DeleteFunc(slices.Clone(w.status.Notices), w.shownAbove)
		notices.show(others)
		showIf(len(others) > 0, recent)
	}}
}

func section(heading, content fyne.CanvasObject) *fyne.Container {
	return column(6, inset(0, 2, heading), card(content))
}

// shownAtFirst keeps a week of conversations from burying the rest.
const shownAtFirst = 8

func (w *Window) providerView() view[control.Provider] {
	var id string
	on := func(verb intent.Verb) func() { return func() { w.Handle(intent.Intent{Verb: verb, Target: id}) } }
	account := w.accountView(on(intent.SignIn))
	offers := newRuledList(func(c control.CarryOver) string { return c.ID }, w.carryOverView)
	waiting := section(line(strong, "Waiting to be carried over"), offers.box)

	limit, conversations := shownAtFirst, newRuledList(func(c words.Conversation) string { return c.ID }, w.conversationView)
	none := inset(14, 0, paragraph(caption, "None yet. Each conversation will show here.").aligned(fyne.TextAlignCenter))
	more := w.button("", func() {
		limit += 50
		w.redraw()
	}).weighted(quiet)
	pause, endIdle, forgetAll := w.button("Pause", on(intent.Pause)), w.button("End Idle Sessions…", on(intent.EndIdle)), w.button("Forget All…", on(intent.ForgetSaved))
	records, clearRecords := line(strong, ""), w.button("Clear…", on(intent.ClearRecords))
	object := column(16, account.object, waiting,
		section(row(0, line(strong, "Conversations"), pause, endIdle, forgetAll), column(8, conversations.box, none, more)),
		card(row(0, column(1, records, paragraph(caption, "A record stops an ended conversation from being charged a second time.")), clearRecords)))

	return view[control.Provider]{object, func(p control.Provider) {
		id = p.ID
		account.show(p)
		offers.show(p.CarryOver)
		showIf(len(p.CarryOver) > 0, waiting)
		pause.set(intent.Intent{Verb: intent.Pause}.Label("Pause", w.status), !w.status.Paused)
		all := words.Conversations(p, time.Now())
		shown := min(len(all), max(limit, p.Capacity.Live))
		conversations.show(all[:shown])
		more.set(fmt.Sprintf("Show More (%d)", len(all)-shown), true)
		showIf(len(all) > shown, more)
		showIf(len(all) == 0, none)
		endIdle.enable(len(intent.Idle(p)) > 0)
		forgetAll.enable(len(p.Saved) > 0)
		if p.EndedRecords == nil {
			records.set("The ended records cannot be read")
		} else {
			records.set(words.Count(*p.EndedRecords, "ended record"))
		}
		clearRecords.enable(p.EndedRecords == nil || *p.EndedRecords > 0)
	}}
}

// nameWidth is more than a row can show, so that the row does the shortening.
const nameWidth = 80

func (w *Window) carryOverView() view[control.CarryOver] {
	carry := intent.Intent{Verb: intent.CarryOver}
	name, facts := line(strong, ""), line(caption, "")
	_, light := dot(theme.ColorNameWarning)
	object := row(1, light, column(0, name, facts), w.button("Carry Over…", func() { w.Handle(carry) }).weighted(primary))
	return view[control.CarryOver]{object, func(c control.CarryOver) {
		carry.Target = c.ID
		name.set(words.Name(c.Name, nameWidth))
		facts.set(words.Capital(words.Size(c)) + " of history, which Grok has not been sent")
	}}
}
