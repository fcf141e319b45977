package grok

import (
	"errors"

	"gateway/engine/plumbing/private"
)

// refreshLockPath is the file that a CLI locks from before it refreshes its token until it
// has stored the new one.
func (h Home) refreshLockPath() string { return h.CredentialPath() + ".lock" }

// holdRefreshes waits for a refresh of the token that is under way, and keeps another from
// beginning until release is called. It comes before a kill, a cancel or the close of a
// session, each of which makes the CLI drop the new token. xAI may have spent the old one
// by then, which would sign the user out.
//
// The wait lasts a few seconds at most, and a process sits it out only once.
func (p *Process) holdRefreshes() (release func()) {
	if p.refreshStuck.Load() {
		return func() {}
	}
	release, err := private.Share(p.home.refreshLockPath())
	if err != nil {
		p.refreshStuck.Store(errors.Is(err, private.ErrLocked))
		return func() {}
	}
	return release
}
