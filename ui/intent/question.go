package intent

import (
	"slices"

	"gateway/engine/control"
	"gateway/engine/turn"
	"gateway/ui/words"
)

// onlyWayOn is what remains for a conversation that has ended in live mode.
const onlyWayOn = "The only way on is to switch to resumable mode and send Grok its whole history again."

// A Question comes before something that cannot be taken back.
type Question struct {
	Title, Body string
	// Confirm labels the button that goes ahead. The default is always to cancel.
	Confirm string
}

// Question returns nil when nothing would be lost.
func (i Intent) Question(status control.Status) *Question {
	switch i.Verb {
	case EndSession:
		return endQuestion(slices.DeleteFunc(sessions(status), func(s control.Session) bool { return s.ID != i.Target }))
	case EndIdle:
		return idleQuestion(Idle(i.Provider(status)))
	case Forget:
		return &Question{"Forget this conversation?", control.ForgetWarning, "Forget"}
	case ForgetSaved:
		return &Question{"Forget " + words.Count(len(i.Provider(status).Saved), "saved conversation") + "?", control.ForgetWarning, "Forget All"}
	case ClearRecords:
		if n := i.Provider(status).EndedRecords; n != nil {
			return &Question{"Clear " + words.Count(*n, "ended record") + "?", control.ClearWarning, "Clear Records"}
		}
		return &Question{"Clear the ended records?", "They cannot be read, so their file will be moved aside. " + control.ClearWarning, "Clear Records"}
	case AllowCredit:
		return &Question{"Use paid credit?", control.CreditWarning, "Use Paid Credit"}
	case CarryOver:
		return carryOverQuestion(i.offer(status))
	case Pause:
		return pauseQuestion(sessions(status))
	case Quit:
		return quitQuestion(sessions(status))
	default:
		return nil
	}
}

// Label ends a button's name in an ellipsis when a question will follow.
func (i Intent) Label(name string, status control.Status) string {
	if i.Question(status) != nil {
		return name + "…"
	}
	return name
}

// Idle returns the sessions that EndIdle would end.
func Idle(p control.Provider) []control.Session {
	return slices.DeleteFunc(slices.Clone(p.Sessions), func(s control.Session) bool { return s.State != turn.Idle })
}

func sessions(status control.Status) (all []control.Session) {
	for _, p := range status.Providers {
		all = append(all, p.Sessions...)
	}
	return all
}

func tally(sessions []control.Session) (final, working int) {
	for _, s := range sessions {
		if !s.Resumable {
			final++
		}
		if s.State != turn.Idle {
			working++
		}
	}
	return final, working
}

func endQuestion(found []control.Session) *Question {
	final, working := tally(found)
	if final+working == 0 {
		return nil
	}
	q := &Question{
		Title:   "End “" + words.Name(found[0].Name, 40) + "”?",
		Body:    "Nothing more is spent until your next message, which resumes the conversation.",
		Confirm: "End Session",
	}
	if final > 0 {
		q.Body = "It is not resumable. " + onlyWayOn
	}
	if working > 0 {
		q.Body = "It is still working, and will be stopped. " + q.Body
	}
	return q
}

func idleQuestion(idle []control.Session) *Question {
	q := &Question{"End " + words.Count(len(idle), "idle session") + "?", "Each conversation resumes with its next message.", "End Sessions"}
	if final, _ := tally(idle); final > 0 {
		q.Body = words.Count(final, "conversation") + " cannot be resumed. " + onlyWayOn
	}
	return q
}

func carryOverQuestion(offer *control.CarryOver) *Question {
	if offer == nil {
		return nil
	}
	return &Question{
		"Carry over “" + words.Name(offer.Name, 40) + "”?",
		"With your next message, Grok is sent " + words.Size(*offer) + " of its history. That comes out of your allowance, once.", "Carry Over",
	}
}

func pauseQuestion(all []control.Session) *Question {
	final, _ := tally(slices.DeleteFunc(all, func(s control.Session) bool { return s.State == turn.Idle }))
	if final == 0 {
		return nil
	}
	return &Question{
		"Pause " + words.Count(final, "conversation") + " in mid-turn?",
		"A conversation that is not resumable ends if Grok is stopped while it answers.", "Pause",
	}
}

func quitQuestion(all []control.Session) *Question {
	switch final, working := tally(all); {
	case final > 0:
		return &Question{
			"Quit and end " + words.Count(final, "conversation") + "?",
			"A conversation that is not resumable ends with the gateway. " + onlyWayOn, "Quit",
		}
	case working > 0:
		return &Question{
			"Quit and interrupt " + words.Count(working, "conversation") + "?",
			"The work in progress stops. You can resume once the gateway is running again.", "Quit",
		}
	default:
		return nil
	}
}
