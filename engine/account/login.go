package account

import (
	"context"
	"errors"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/turn"
)

// StartLogin begins a sign-in, unless one is in progress.
func (a *Account) StartLogin() {
	defer a.Changed()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.login.Active() || a.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(a.ctx)
	a.login, a.endLogin = &control.Login{State: control.LoginStarting}, cancel
	a.work.Go(func() {
		defer cancel()
		err := a.CLI().Login(ctx, func(c grok.Challenge) {
			a.showLogin(control.Login{State: control.LoginWaiting, Code: c.Code, URL: c.URL})
			if !c.Opened {
				a.OpenBrowser(c.URL)
			}
		})
		if err == nil {
			a.Renew(a.ctx)
		}
		a.showLogin(loginResult(err))
	})
}

// CancelLogin ends the sign-in in progress, if there is one.
func (a *Account) CancelLogin() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.endLogin != nil {
		a.endLogin()
	}
}

func (a *Account) showLogin(login control.Login) {
	a.mu.Lock()
	a.login = &login
	a.mu.Unlock()
	a.Changed()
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
		// A failure's remedy is worded for a terminal, and this is shown in the window.
		return control.Login{State: control.LoginFailed, Message: turn.AsFailure(err, &turn.Failure{Sentence: err.Error()}).Sentence}
	}
}
