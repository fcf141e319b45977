package window

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/intent"
	"gateway/ui/words"
)

var (
	modes     = []control.Mode{control.Resumable, control.Live, control.OneShot}
	modeNames = map[control.Mode]string{control.Resumable: "Resumable", control.Live: "Live", control.OneShot: "One-shot"}
	modeNotes = map[control.Mode]string{
		control.Resumable: control.ResumableGain + " " + control.ResumablePrice,
		control.Live:      "A conversation lasts as long as its session. Esc, compaction, a long pause or a restart ends it.",
		control.OneShot:   "Each conversation gets one answer, and no follow-up. An agent cannot finish a task in this mode.",
	}
)

func (w *Window) settingsScreen() *screen {
	providers, savings, general := newList(16, providerID, w.sessionSettingsView), w.savingsView(), w.generalView()
	accounts, limits, search := w.accountsView(), w.limitsView(), newList(16, providerID, w.searchView)
	object := column(16, pageHeading("Settings", "Changes apply at once. A conversation keeps the mode that it started in."),
		accounts.object, providers.box, search.box, limits.object, savings.object, general.object)
	return &screen{name: "Settings", icon: theme.SettingsIcon(), object: object, update: func() {
		providers.show(w.status.Providers)
		accounts.show(w.status.Providers)
		search.show(w.status.Providers)
		savings.show(w.status.Savings)
		showIf(len(w.status.Providers) > 0, limits.object, savings.object)
		limits.show(w.status.Limits)
		general.show(w.status)
	}}
}

// A sessionForm edits one provider's mode, cap and timers.
type sessionForm struct {
	saved                            control.SessionSettings
	mode                             *widget.RadioGroup
	limit, park, toolWait, carryOver *entry
}

var fieldNames = map[control.Range]string{
	control.MaxRange: "The number of sessions", control.ParkRange: "The idle time", control.ToolWaitRange: "The wait for a tool",
	control.CarryOverRange: "The history to carry over", control.StepsRange: "The number of steps", control.ReserveRange: "The reserve",
	control.PercentRange: "The allowance for one message",
}

// explain puts a validation error, if there is one, into the form's own words.
func explain(err error) string {
	if e, ok := errors.AsType[control.RangeError](err); ok {
		return fmt.Sprintf("%s must be from %s.", fieldNames[e.Range], e.Range)
	} else if err != nil {
		return words.Sentence(err.Error())
	}
	return ""
}

// thousands is a number whose commas cannot be a decimal one.
var thousands = regexp.MustCompile(`^\d{1,3}(?:,\d{3})+$`)

// number reads nonsense as a value that is out of every range.
func number(e *entry) int {
	text := strings.TrimSpace(e.Text)
	if thousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

// typingPause is how long a field rests before it applies, so that "250" does not pass through "2".
const typingPause = time.Second

// numberField has its form checked with each key, and applied with Enter or once typing has paused.
func (w *Window) numberField(name, unit string, e *entry, check, apply func()) fyne.CanvasObject {
	rested := time.AfterFunc(time.Hour, func() { w.Post(apply) })
	rested.Stop()
	w.unsaved = append(w.unsaved, func() {
		if rested.Stop() {
			apply()
		}
	})
	e.OnSubmitted = func(string) { apply() }
	e.OnChanged = func(string) {
		if check(); w.native.Canvas().Focused() == e {
			rested.Reset(typingPause)
		}
	}
	return column(4, line(body, name), row(1, fixedWidth(76, e), line(caption, unit)))
}

func (f *sessionForm) read() control.Sessions {
	s := control.Sessions{Max: number(f.limit), ParkMinutes: number(f.park), ToolWaitMinutes: number(f.toolWait), CarryOverTokens: number(f.carryOver)}
	for mode, name := range modeNames {
		if name == f.mode.Selected {
			s.Mode = mode
		}
	}
	return s
}

func (f *sessionForm) load(p control.Provider) {
	if saved := (control.SessionSettings{Provider: p.ID, Sessions: p.Settings}); saved != f.saved {
		f.saved = saved
		f.mode.SetSelected(modeNames[p.Settings.Mode])
		f.limit.load(p.Settings.Max)
		f.park.load(p.Settings.ParkMinutes)
		f.toolWait.load(p.Settings.ToolWaitMinutes)
		f.carryOver.load(p.Settings.CarryOverTokens)
	}
}

func (w *Window) sessionSettingsView() view[control.Provider] {
	f := &sessionForm{mode: &widget.RadioGroup{Horizontal: true, Required: true}, limit: w.entry(), park: w.entry(), toolWait: w.entry(), carryOver: w.entry()}
	for _, mode := range modes {
		f.mode.Options = append(f.mode.Options, modeNames[mode])
	}
	heading, note, mistake := line(strong, ""), paragraph(caption, ""), paragraph(caption, "")
	mistake.tint(theme.ColorNameError)
	check := func() {
		typed := f.read()
		note.set(modeNotes[typed.Mode])
		mistake.setOrHide(explain(typed.Validate()))
		reflow(w.content)
	}
	apply := func() {
		if typed := f.read(); typed.Validate() == nil {
			w.save(control.SetSessions, control.SessionSettings{Provider: f.saved.Provider, Sessions: typed})
		}
	}
	field := func(name, unit string, e *entry) fyne.CanvasObject { return w.numberField(name, unit, e, check, apply) }
	advanced := column(12, column(0, inset(0, -innerPadding, f.mode), note), even(
		field("Close when idle for", control.ParkRange.String()+" min", f.park),
		field("Wait for a tool", control.ToolWaitRange.String()+" min", f.toolWait)))
	object := section(heading, column(12, even(
		field("Sessions at once", control.MaxRange.String(), f.limit),
		field("Carry over without asking", "tokens, once for each message", f.carryOver)),
		w.folded("Advanced", advanced), mistake))
	return view[control.Provider]{object, func(p control.Provider) {
		heading.set(words.Plain(p.Label) + " sessions")
		f.mode.OnChanged = nil // loading is no choice of the user's
		f.load(p)
		f.mode.OnChanged = func(string) { check(); apply() }
		check()
	}}
}

// folded hides what few people need behind a button.
func (w *Window) folded(name string, content fyne.CanvasObject) fyne.CanvasObject {
	content.Hide()
	toggle := w.button("Show "+name, nil)
	toggle.OnTapped = func() {
		showIf(!content.Visible(), content)
		toggle.set(map[bool]string{true: "Hide ", false: "Show "}[content.Visible()]+name, true)
		w.redraw()
	}
	return column(12, row(1, toggle, layout.NewSpacer()), content)
}

func (w *Window) searchView() view[control.Provider] {
	var provider string
	heading := line(strong, "")
	search := widget.NewCheck("Web search", func(on bool) {
		w.call(control.SetWebSearch, control.WebSearch{Provider: provider, On: on}, w.failIfNeeded)
	})
	return view[control.Provider]{section(heading, option(search, control.SearchNote)), func(p control.Provider) {
		provider = p.ID
		heading.set(words.Plain(p.Label) + " tools")
		tick(search, p.WebSearch)
	}}
}

// save is call for a setting, which Finish waits for.
func (w *Window) save[In any](op control.Op[In, control.None], in In) {
	w.saving.Add(1)
	request(w, func() (control.None, error) {
		defer w.saving.Done()
		return op.Call(w.ctx, w.Gateway, in)
	}, w.failIfNeeded)
}

// Finish applies what has just been typed, ahead of the window's closing.
func (w *Window) Finish() {
	for _, apply := range w.unsaved {
		apply()
	}
	w.saving.Wait()
}

func (w *Window) failIfNeeded(_ control.None, err error) {
	if err != nil {
		w.fail(err)
	}
}

func (w *Window) generalView() view[control.Status] {
	login := widget.NewCheck("Launch at login", func(on bool) {
		w.call(control.SetLaunchAtLogin, on, w.failIfNeeded)
	})
	endpoint, path := line(caption, ""), line(caption, "")
	copyEndpoint := w.copyButton("Copy", func() string { return w.status.Endpoint })
	object := section(line(strong, "App"), column(8,
		row(0, column(0, line(body, "Endpoint"), endpoint), copyEndpoint), rule(),
		row(0, column(0, line(body, "Settings file"), path), w.copyButton("Copy Path", func() string { return w.status.SettingsPath })), rule(),
		row(0, inset(0, -innerPadding, login), w.button("Quit Grok Gateway", func() { w.Handle(intent.Intent{Verb: intent.Quit}) }))))
	return view[control.Status]{object, func(status control.Status) {
		tick(login, status.LaunchAtLogin)
		endpoint.set(cmp.Or(status.Endpoint, "Not listening"))
		copyEndpoint.enable(status.Endpoint != "")
		path.set(words.Plain(status.SettingsPath))
	}}
}
