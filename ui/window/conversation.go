package window

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/intent"
	"gateway/ui/words"
)

var stateColors = map[turn.Activity]fyne.ThemeColorName{
	turn.Queued: theme.ColorNamePrimary, turn.Thinking: theme.ColorNameSuccess, turn.WaitingForTool: theme.ColorNameWarning, turn.Idle: colorMuted,
}

func (w *Window) conversationView() view[words.Conversation] {
	var shown words.Conversation
	light, lightBox := dot(colorMuted)
	name, facts := line(strong, ""), line(caption, "")
	state, cost := line(body, "").aligned(fyne.TextAlignTrailing), line(caption, "").aligned(fyne.TextAlignTrailing)
	details := w.button("Details", func() { w.openConversation(shown) })
	object := row(1, lightBox, column(0, name, facts), fixedWidth(124, column(0, state, cost)), details)
	return view[words.Conversation]{object, func(c words.Conversation) {
		shown = c
		light.tint(stateColors[c.Activity])
		name.set(words.Name(c.Name, nameWidth))
		facts.set(words.Join(c.Client, words.Model(c.Model)))
		state.set(c.State)
		state.tint(stateColors[c.Activity])
		cost.setOrHide(words.CostSoFar(c.Spent))
	}}
}

// latestMessages is as many as a dialog has room for.
const latestMessages = 7

// openConversation shows what each message cost, and what can be done with the conversation.
func (w *Window) openConversation(c words.Conversation) {
	w.call(control.GetUsage, control.UsageQuery{Conversation: c.ID}, func(usage control.Usage, err error) {
		content := column(8, paragraph(subtitle, words.Name(c.Name, nameWidth)), line(caption, words.Join(c.Client, words.Model(c.Model), c.State, c.ID)))
		if err != nil && c.Spent.ModelCalls > 0 { // one that has spent nothing is unknown to the ledger
			content.Add(paragraph(caption, words.Sentence(err.Error())))
		}
		for _, m := range slices.Backward(usage.Messages[max(len(usage.Messages)-latestMessages, 0):]) {
			content.Add(rule())
			content.Add(messageRow(m))
		}
		if older := len(usage.Messages) - latestMessages; older > 0 {
			content.Add(paragraph(caption, fmt.Sprintf("For %s, run gateway usage --conversation %s", words.Count(older, "earlier message"), c.ID)))
		}
		w.openDialog(content, w.button("Close", w.closeDialog), w.conversationActions(c)...)
	})
}

func messageRow(m control.MessageUsage) fyne.CanvasObject {
	sent := "Earlier messages"
	if m.At != nil {
		sent = words.Capital(control.Moment(*m.At, time.Now()))
	}
	lines := column(0, row(0, line(body, sent), label(body, words.Join(words.Count(int(m.Calls), "model call"), words.CostSoFar(m.Spend)))))
	if m.CacheMisses > 0 {
		lines.Add(paragraph(caption, "Missed the cache: "+words.Misses(m.MissCauses)))
	}
	return lines
}

func (w *Window) conversationActions(c words.Conversation) (buttons []fyne.CanvasObject) {
	add := func(label string, verb intent.Verb) {
		act := intent.Intent{Verb: verb, Target: c.ID}
		buttons = append(buttons, w.button(act.Label(label, w.status), func() {
			w.closeDialog()
			w.Handle(act)
		}))
	}
	if c.Resumable {
		add("Forget", intent.Forget)
	}
	if c.HasSlot || c.Activity != turn.Idle {
		add("End", intent.EndSession)
	}
	if c.Resumable && c.Kind == turn.Chat {
		buttons = append(buttons, w.button("Resume", func() { w.resume(c.ID) }).weighted(primary))
	}
	return buttons
}

// resume hands over a command, since a client runs in whichever terminal the user likes.
func (w *Window) resume(id string) {
	request(w, func() (string, error) {
		if _, err := control.FindChat.Call(w.ctx, w.Gateway, control.ChatQuery{ID: id}); err != nil {
			return "", err
		}
		connection, err := control.GetConnection.Call(w.ctx, w.Gateway, control.None{})
		return connection.Program + " resume " + id, err
	}, func(command string, err error) {
		if err != nil {
			w.fail(err)
			return
		}
		w.app.Clipboard().SetContent(command)
		w.tell("Paste this into a terminal", command+"\nIt has been copied. It reopens the conversation in its own client and folder.")
	})
}
