package window

import (
	"fmt"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

func providerID(p control.Provider) string { return p.ID }

func (w *Window) sessionsScreen() *screen {
	providers := newList(28, providerID, w.providerView)
	notices := newRuledList(func(n control.Notice) string { return strconv.Itoa(n.Seq) }, w.noticeView)
	recent := section(line(strong, "Recent endings and refusals"), notices.box)
	return &screen{name: "Sessions", icon: theme.ListIcon(), object: column(16, providers.box, recent), update: func() {
		providers.show(w.status.Providers)
		notices.show(w.status.Notices)
		showIf(len(w.status.Notices) > 0, recent)
	}}
}

func section(heading, content fyne.CanvasObject) *fyne.Container {
	return column(6, inset(0, 2, heading), card(content))
}

// savedAtFirst keeps a week of saved conversations from burying the rest.
const savedAtFirst = 5

func (w *Window) providerView() view[control.Provider] {
	var id string
	on := func(verb intent.Verb) func() { return func() { w.Handle(intent.Intent{Verb: verb, Target: id}) } }
	account := w.accountView(on(intent.SignIn))

	live := newRuledList(func(s control.Session) string { return s.ID }, w.sessionView)
	none := inset(14, 0, paragraph(caption, "None at the moment. Each conversation will show here.").aligned(fyne.TextAlignCenter))
	pause := w.button("Pause", on(intent.Pause))
	offers := newRuledList(func(c control.CarryOver) string { return c.ID }, w.carryOverView)
	waiting := section(line(strong, "Waiting to be carried over"), offers.box)
	endIdle := w.button("End Idle Sessions…", on(intent.EndIdle))

	savedLimit := savedAtFirst
	saved := newRuledList(func(p control.Saved) string { return p.ID }, w.savedView)
	more := w.button("", func() {
		savedLimit += 50
		w.redraw()
	}).weighted(quiet)
	forgetAll := w.button("Forget All…", on(intent.ForgetSaved))
	resumable := section(row(0, line(strong, "Saved conversations"), forgetAll), column(8, saved.box, more))

	records, clearRecords := line(strong, ""), w.button("Clear…", on(intent.ClearRecords))
	object := column(16, account.object, waiting,
		section(row(0, line(strong, "Sessions"), pause, endIdle), column(0, live.box, none)),
		resumable,
		card(row(0, column(1, records, paragraph(caption, "A record stops an ended conversation from being charged a second time.")), clearRecords)))

	return view[control.Provider]{object, func(p control.Provider) {
		id = p.ID
		account.show(p)
		offers.show(p.CarryOver)
		showIf(len(p.CarryOver) > 0, waiting)
		pause.set(intent.Intent{Verb: intent.Pause}.Label("Pause", w.status), !w.status.Paused)
		live.show(words.Sessions(p))
		showIf(len(p.Sessions) == 0, none)
		endIdle.enable(len(intent.Idle(p)) > 0)
		saved.show(words.Saved(p)[:min(len(p.Saved), savedLimit)])
		more.set(fmt.Sprintf("Show More (%d)", max(len(p.Saved)-savedLimit, 0)), true)
		showIf(len(p.Saved) > savedLimit, more)
		showIf(len(p.Saved) > 0, resumable)
		if p.EndedRecords == nil {
			records.set("The ended records cannot be read")
		} else {
			records.set(words.Count(*p.EndedRecords, "ended record"))
		}
		clearRecords.enable(p.EndedRecords == nil || *p.EndedRecords > 0)
	}}
}

var stateColors = map[turn.Activity]fyne.ThemeColorName{
	turn.Queued: theme.ColorNamePrimary, turn.Thinking: theme.ColorNameSuccess, turn.WaitingForTool: theme.ColorNameWarning, turn.Idle: colorMuted,
}

// nameWidth is more than a row can show, so that the row does the shortening.
const nameWidth = 80

func (w *Window) sessionView() view[control.Session] {
	end := intent.Intent{Verb: intent.EndSession}
	light, lightBox := dot(colorMuted)
	project, facts := line(strong, ""), line(caption, "")
	state, closes := line(body, "").aligned(fyne.TextAlignTrailing), line(caption, "").aligned(fyne.TextAlignTrailing)
	act := w.button("End", func() { w.Handle(end) })
	object := row(1, lightBox, column(0, project, facts), fixedWidth(116, column(0, state, closes)), fixedWidth(62, act))
	return view[control.Session]{object, func(s control.Session) {
		end.Target = s.ID
		light.tint(stateColors[s.State])
		project.set(words.Name(s.Name, nameWidth))
		facts.set(words.Join(s.Client, words.Model(s.Model), control.Abbreviate(s.ContextTokens)+" in context", control.Abbreviate(s.Spent.Tokens())+" tokens spent"))
		state.set(s.State.Words())
		state.tint(stateColors[s.State])
		closes.setOrHide(words.Closes(s, time.Now()))
		act.set(end.Label("End", w.status), true)
	}}
}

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

func (w *Window) savedView() view[control.Saved] {
	forget := intent.Intent{Verb: intent.Forget}
	project, facts := line(strong, ""), line(caption, "")
	_, light := dot(colorCached)
	object := row(1, light, column(0, project, facts), w.button("Forget…", func() { w.Handle(forget) }))
	return view[control.Saved]{object, func(p control.Saved) {
		forget.Target = p.ID
		project.set(words.Name(p.Name, nameWidth))
		facts.set(words.Join(p.Client, words.Model(p.Model), control.Abbreviate(p.Spent.Tokens())+" tokens spent", "last used "+words.Ago(p.LastUsed, time.Now())))
	}}
}
