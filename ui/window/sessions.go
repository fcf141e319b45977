package window

import (
	"fmt"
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
	notices := newRuledList(func(n control.Notice) string { return strconv.Itoa(n.Seq) }, noticeView)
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

// parkedAtFirst keeps a week of parked conversations from burying the rest.
const parkedAtFirst = 5

func (w *Window) providerView() view[control.Provider] {
	var id string
	on := func(verb intent.Verb) func() { return func() { w.Handle(intent.Intent{Verb: verb, Target: id}) } }
	account := w.accountView(on(intent.SignIn))

	live := newRuledList(func(s control.Session) string { return s.ID }, w.sessionView)
	none := inset(14, 0, paragraph(caption, "None at the moment. Each conversation in Codex will show here.").aligned(fyne.TextAlignCenter))
	endIdle := w.button("End Idle Sessions…", on(intent.EndIdle))

	parkedLimit := parkedAtFirst
	parked := newRuledList(func(p control.Parked) string { return p.ID }, w.parkedView)
	more := w.button("", func() {
		parkedLimit += 50
		w.redraw()
	}).weighted(quiet)
	forgetAll := w.button("Forget All…", on(intent.ForgetParked))
	resumable := section(row(0, line(strong, "Parked conversations"), forgetAll), column(8, parked.box, more))

	records, clearRecords := line(strong, ""), w.button("Clear…", on(intent.ClearRecords))
	object := column(16, account.object,
		section(row(0, line(strong, "Live sessions"), endIdle), column(0, live.box, none)),
		resumable,
		card(row(0, column(1, records, paragraph(caption, "A record stops an ended conversation from being charged a second time.")), clearRecords)))

	return view[control.Provider]{object, func(p control.Provider) {
		id = p.ID
		account.show(p)
		live.show(p.Sessions)
		showIf(len(p.Sessions) == 0, none)
		endIdle.enable(len(intent.Idle(p)) > 0)
		parked.show(p.Parked[:min(len(p.Parked), parkedLimit)])
		more.set(fmt.Sprintf("Show More (%d)", max(len(p.Parked)-parkedLimit, 0)), true)
		showIf(len(p.Parked) > parkedLimit, more)
		showIf(len(p.Parked) > 0, resumable)
		if p.EndedRecords == nil {
			records.set("The ended records cannot be read")
		} else {
			records.set(words.Count(*p.EndedRecords, "ended record"))
		}
		clearRecords.enable(p.EndedRecords == nil || *p.EndedRecords > 0)
	}}
}

func (w *Window) accountView(signIn func()) view[control.Provider] {
	name, who, reconnect := line(title, ""), line(caption, ""), w.button("Reconnect…", signIn)
	left, resets, allowance := line(subtitle, ""), line(caption, ""), newMeter()
	credit := paragraph(caption, "")
	slots, mode, capacity := line(subtitle, ""), line(caption, ""), newMeter()
	object := column(14, row(0, column(0, name, who), reconnect),
		even(12, card(column(7, left, allowance.object, resets, credit)), card(column(7, slots, capacity.object, mode))))
	return view[control.Provider]{object, func(p control.Provider) {
		name.set(words.Plain(p.Label))
		who.set(words.Join(words.Account(p), words.Plain(p.Plan)))
		reconnect.enable(p.CLI.Path != "")
		showIf(p.SignedIn, reconnect) // or else the banner has the button

		m := words.ReadMeter(p.Allowance, time.Now())
		left.set(m.Figure)
		resets.set(allowanceNote(m, p.Allowance))
		credit.setOrHide(words.Credit(p.Allowance, w.status.Limits))
		allowance.set(float32(m.Left)/100, allowanceColor(m))

		slots.set(words.Capacity(p))
		mode.set(modeNames[p.Mode] + " mode")
		fill := theme.ColorNameSuccess
		if p.Capacity.Remaining == 0 {
			fill = theme.ColorNameWarning
		}
		capacity.set(float32(p.Capacity.Live)/float32(max(p.Capacity.Max, 1)), fill)
	}}
}

func allowanceNote(m words.Meter, a control.Allowance) string {
	switch {
	case m.Old && a.CheckedAt != nil:
		return words.Join("Read "+words.Ago(*a.CheckedAt, time.Now()), m.Resets)
	case m.Resets != "":
		return "The allowance " + m.Resets
	case m.Known:
		return "Grok did not say when it resets"
	default:
		return "Grok has given no figure"
	}
}

func allowanceColor(m words.Meter) fyne.ThemeColorName {
	switch {
	case m.Old:
		return theme.ColorNameDisabled
	case m.Left <= 10:
		return theme.ColorNameError
	default:
		return theme.ColorNamePrimary
	}
}

var stateColors = map[control.State]fyne.ThemeColorName{
	control.Thinking: theme.ColorNameSuccess, control.WaitingForTool: theme.ColorNameWarning, control.Idle: colorMuted,
}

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
		project.set(words.Project(s.Project))
		facts.set(words.Join(words.Model(s.Model), control.Abbreviate(s.ContextTokens)+" in context", control.Abbreviate(s.Spent.Tokens())+" tokens spent"))
		state.set(s.State.Words())
		state.tint(stateColors[s.State])
		closes.setOrHide(words.Closes(s, time.Now()))
		act.set(end.Label("End", w.status), true)
	}}
}

func (w *Window) parkedView() view[control.Parked] {
	forget := intent.Intent{Verb: intent.Forget}
	project, facts := line(strong, ""), line(caption, "")
	_, light := dot(colorCached)
	object := row(1, light, column(0, project, facts), label(caption, "resumable"), w.button("Forget…", func() { w.Handle(forget) }))
	return view[control.Parked]{object, func(p control.Parked) {
		forget.Target = p.ID
		project.set(words.Project(p.Project))
		facts.set(words.Join(words.Model(p.Model), "last used "+words.Ago(p.LastUsed, time.Now())))
	}}
}

var severityColors = map[control.Severity]fyne.ThemeColorName{
	control.Info: colorMuted, control.Warning: theme.ColorNameWarning, control.Fault: theme.ColorNameError,
}

func noticeView() view[control.Notice] {
	light, lightBox := dot(colorMuted)
	heading, detail, when := line(strong, ""), paragraph(caption, ""), label(caption, "")
	return view[control.Notice]{row(1, lightBox, column(1, row(0, heading, when), detail)), func(n control.Notice) {
		if n.Resolved {
			n.Severity = control.Info
		}
		light.tint(severityColors[n.Severity])
		heading.set(words.Join(words.Plain(n.Title), words.Plain(n.Project)))
		detail.setOrHide(words.Advice(n.Detail))
		times := ""
		if n.Count > 1 {
			times = words.Count(n.Count, "time")
		}
		when.set(words.Join(times, words.Ago(n.At, time.Now())))
	}}
}
