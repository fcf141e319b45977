package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gateway/engine/config"
	"gateway/engine/provider"
)

func (e *Engine) addAccount(_ context.Context, name string) (none, error) {
	defer e.options.Offered() // also when the engine only works on the files
	_ = e.Reload()            // the user may have edited the file, and a mistake in it fails the edit below
	switch p := e.account(name); {
	case p == nil:
		return e.edit(func(path string) error { return config.AddAccount(path, name) })
	case p.CLI().Home.SignedIn():
		return none{}, fmt.Errorf("there is already an account %q; `gateway login %s` signs it in afresh", name, name)
	default:
		return none{}, nil
	}
}

// removeAccount deletes nothing until the settings file has been written.
func (e *Engine) removeAccount(ctx context.Context, name string) (none, error) {
	defer e.options.Offered()
	_ = e.Reload()
	var leftOver error
	_, err := e.edit(func(path string) error {
		err := config.RemoveAccount(path, name)
		if p := e.account(name); err == nil && p != nil {
			leftOver = p.Retire(context.WithoutCancel(ctx))
		}
		return err
	})
	if leftOver != nil {
		return none{}, errors.Join(errors.New("the account is removed, but some of its files remain"), leftOver)
	}
	return none{}, err
}

// account returns the provider with an id, or nil.
func (e *Engine) account(name string) *provider.Provider {
	all := e.allProviders()
	if i := slices.IndexFunc(all, func(p *provider.Provider) bool { return p.ID == name }); i >= 0 {
		return all[i]
	}
	return nil
}
