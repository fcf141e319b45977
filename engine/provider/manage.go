package provider

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"gateway/engine/control"
)

// CarryOver gives the user's consent to the offer with an id, if there is one.
func (p *Provider) CarryOver(id string) (_ control.CarryOver, ok bool) {
	offer, ok := p.Sessions.CarryOver(id)
	if ok {
		p.Notices.Resolve(p.ID, func(n control.Notice) bool { return n.Remedy.Target == id })
	}
	return carryOverOf(offer), ok
}

// End stops a conversation and all that work for it, and counts them.
func (p *Provider) End(id string) (int, error) {
	ended, err := p.Sessions.End(id)
	if ended > 0 {
		p.dropNotices(id)
	}
	return ended, err
}

// Forget deletes the resumable conversation with an id, or all of them for "".
func (p *Provider) Forget(ctx context.Context, id string) (int, error) {
	defer p.dropNotices(id)
	return p.Sessions.Forget(ctx, id)
}

// Retire ends the account's work for good, deletes its saved conversations and signs it out.
// No gateway sweeps the home of an account that has left the settings. A home outside the state
// folder is left as it is, since another gateway may share it.
func (p *Provider) Retire(ctx context.Context) error {
	p.Account.CancelLogin()
	p.Sessions.Close()
	if filepath.Dir(string(p.home)) != filepath.Clean(p.StateDir) {
		return nil
	}
	_, err := p.Forget(ctx, "")
	if err = errors.Join(err, p.CLI().Logout(ctx)); err != nil {
		return fmt.Errorf("in %s: %w", p.home, err)
	}
	p.Account.Renew(ctx) // which drops what is known of the account
	return nil
}

// ClearRecords deletes the ended records. A damaged file is moved to the path aside.
func (p *Provider) ClearRecords(ctx context.Context) (count int, aside string, err error) {
	if count, aside, err = p.store.Clear(ctx, p.Sessions.SavedIDs()...); err == nil {
		p.troublePassed()
	}
	return count, aside, err
}
