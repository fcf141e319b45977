package engine

import (
	"time"

	"gateway/engine/continuity"
	"gateway/engine/live"
)

// ExpireTimers makes every session that is not thinking time out. Reload undoes it.
func (e *Engine) ExpireTimers() {
	for _, p := range e.allProviders() {
		p.live.Configure(p.cli(), live.Settings{Rules: continuity.Resumable, Max: 16, Silence: time.Hour})
	}
}
