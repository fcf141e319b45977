package session

import "gateway/engine/turn"

// A meter turns one process's reports into amounts to book. Tokens come after
// each model call, and are booked at once so that a crash loses none. Cost
// comes only with the totals of a prompt, which count those tokens again.
type meter struct {
	closed turn.Spend // prompts that have ended
	open   turn.Spend // the current prompt so far
	// calling is set while a model call is under way. The CLI never reports one that is
	// cut off, so that is booked with unknown cost. writing is set once it has output.
	calling, writing bool
	// guessed is set when the last prompt ended in such a call.
	guessed bool
}

func (m *meter) call(usage turn.Usage) turn.Spend {
	m.open, m.calling, m.writing = m.open.Plus(usage.Spend()), false, false
	return usage.Spend()
}

// lateCall takes a report that follows the end of its prompt.
func (m *meter) lateCall(usage turn.Usage) turn.Spend {
	spend := usage.Spend()
	if m.guessed {
		spend.Calls, m.guessed = 0, false
	}
	return spend
}

func (m *meter) closePrompt(total turn.Spend) turn.Spend {
	rest := total.Beyond(m.open)
	*m = meter{closed: m.closed.Plus(m.open).Plus(rest), guessed: m.calling && rest.Calls == 0}
	if m.guessed {
		rest.Calls = 1
	}
	return rest
}

// settle takes the process's total while a prompt is open.
func (m *meter) settle(total turn.Spend) turn.Spend {
	rest := total.Beyond(m.closed).Beyond(m.open)
	m.open, m.calling = m.open.Plus(rest), m.calling && rest.Calls == 0
	return rest
}

func (m *meter) unpriced() bool { return m.open.Calls > m.open.PricedCalls }
