package engine

import (
	"context"
	"errors"
	"sync"

	"gateway/engine/control"
	"gateway/engine/grok"
)

// login is a provider's sign-in from the app. There is one at a time.
type login struct {
	mu     sync.Mutex // guards both
	shown  *control.Login
	cancel context.CancelFunc
}

func (l *login) status() *control.Login {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.shown
}

func (p *provider) showLogin(shown control.Login) {
	p.login.mu.Lock()
	p.login.shown = &shown
	p.login.mu.Unlock()
	p.options.Changed()
}

func (p *provider) startLogin() {
	p.login.mu.Lock()
	defer p.login.mu.Unlock()
	if p.login.shown.Active() {
		return
	}
	ctx, cancel := context.WithCancel(p.ctx)
	p.login.shown, p.login.cancel = &control.Login{State: control.LoginStarting}, cancel
	p.options.Changed()
	p.spawn(func() {
		defer cancel()
		err := p.cli().Login(ctx, func(c grok.Challenge) {
			p.showLogin(control.Login{State: control.LoginWaiting, Code: c.Code, URL: c.URL})
			if !c.Opened {
				p.options.OpenBrowser(c.URL)
			}
		})
		if err == nil {
			p.account.renew(p.ctx)
		}
		p.showLogin(loginResult(err))
	})
}

func (p *provider) cancelLogin() {
	p.login.mu.Lock()
	defer p.login.mu.Unlock()
	if p.login.cancel != nil {
		p.login.cancel()
	}
}

func loginResult(err error) control.Login {
	switch {
	case err == nil:
		return control.Login{State: control.LoginSucceeded}
	case errors.Is(err, context.Canceled):
		return control.Login{State: control.LoginCancelled}
	case errors.Is(err, grok.ErrDenied):
		return control.Login{State: control.LoginDenied, Message: err.Error()}
	case errors.Is(err, grok.ErrExpired):
		return control.Login{State: control.LoginExpired, Message: err.Error()}
	default:
		return control.Login{State: control.LoginFailed, Message: err.Error()}
	}
}
