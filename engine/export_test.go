package engine

import "gateway/engine/session"

// Retime changes the sessions' settings to ones that the file cannot give. Reload undoes it.
func (e *Engine) Retime(change func(*session.Settings)) {
	for _, p := range e.allProviders() {
		settings := p.SessionSettings()
		change(&settings)
		p.Sessions.Configure(p.CLI(), settings)
	}
}

// ExpireTimers makes every session that is not thinking time out.
func (e *Engine) ExpireTimers() { e.Retime(func(s *session.Settings) { s.Idle, s.ToolWait = 0, 0 }) }
