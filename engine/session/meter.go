package session

import "gateway/engine/turn"

// A meter turns one process's reports into amounts to book. Tokens come after
// each model call, and are booked at once so that a crash loses none. Cost
// comes only with the totals of a prompt, which count those tokens again.
type meter struct {
	closed turn.Spend // prompts that have ended
	open   turn.Spend // the current prompt so far
}

func (m *meter) call(usage turn.Usage) turn.Spend {
	m.open = m.open.Plus(usage.Spend())
	return usage.Spend()
}

func (m *meter) closePrompt(total turn.Spend) turn.Spend {
	rest := total.Beyond(m.open)
	m.closed, m.open = m.closed.Plus(m.open).Plus(rest), turn.Spend{}
	return rest
}

func (m *meter) closeProcess(total turn.Spend) turn.Spend {
	return m.closePrompt(total.Beyond(m.closed))
}

func (m *meter) unpriced() bool { return m.open.Calls > 0 }
