// Package codexsetup points Codex at the gateway, and can take that back. It
// edits Codex's files key by key, and remembers what each key held before.
package codexsetup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gateway/engine/turn"
)

// The files in Codex's home that can be set up, and the catalog that both name.
// That lies beside them because Codex does not start if it goes missing.
const (
	profileName = "grok.config.toml"
	configName  = "config.toml"
	catalogName = "grok-gateway.models.json"
)

// Home is Codex's home folder.
func Home() string {
	if home := os.Getenv("CODEX_HOME"); home != "" {
		absolute, _ := filepath.Abs(home)
		return absolute
	}
	user, _ := os.UserHomeDir()
	return filepath.Join(user, ".codex")
}

// A Target is the gateway as Codex needs to know it.
type Target struct {
	Endpoint, Token string
	Models          []turn.Model // the one to start with first; never empty
	// Catalog is the same models, in the JSON that Codex reads.
	Catalog []byte
	// Steerable is set when a conversation survives being interrupted.
	Steerable bool
}

// A Setup is one gateway's record of the files that it has edited.
type Setup struct{ path string }

// Open returns the record in a state folder.
func Open(stateDir string) Setup { return Setup{filepath.Join(stateDir, "codex-setup.json")} }

// Done reports whether anything has been set up and not undone.
func (s Setup) Done() bool {
	r, err := s.read()
	return err == nil && len(r.Edits) > 0
}

// An Installation is the result of Install.
type Installation struct {
	File
	// Displaced is the provider whose chats Codex no longer lists, if any.
	Displaced string
}

// Install writes the profile in a Codex home, or its config.toml when asDefault is set.
func (s Setup) Install(ctx context.Context, home string, asDefault bool, target Target) (done Installation, err error) {
	err = s.locked(ctx, func(r *record) error {
		f, id, err := prepare(home, asDefault)
		if err != nil {
			return err
		}
		e, displaced := r.editOf(f), f.ourID()
		e.install(f, id, target)
		if asDefault && (displaced == "" || displaced == id) {
			displaced = cmp.Or(providerID(e.Keys[providerKey].Was.Text()), openAI)
		}
		if displaced != id {
			done.Displaced = string(displaced)
		}
		err = s.save(r, f, target)
		done.File = r.describe(f)
		return err
	})
	return done, err
}

// prepare opens the file to be set up, and chooses our provider's id in it.
func prepare(home string, asDefault bool) (f *file, id providerID, err error) {
	base, err := load(filepath.Join(home, configName))
	if f = base; err == nil && !asDefault {
		f, err = load(filepath.Join(home, profileName))
	}
	if err != nil {
		return nil, "", err
	}
	if !asDefault && base.hasTable("profiles.grok") {
		return nil, "", fmt.Errorf("%s has a [profiles.grok] table, which stops `codex -p grok`; remove or rename it", base.path)
	}
	id = chooseID(base, base.beside(profileName))
	return f, id, cmp.Or(base.checkKey(id), f.checkKey(id), os.MkdirAll(home, 0o700))
}

// save writes the record first, so that a crash cannot lose the way back, and
// the settings last, so that Codex never has the token without the rest.
func (s Setup) save(r *record, f *file, target Target) error {
	settings, err := f.bytes()
	if err != nil {
		return err
	}
	env, err := r.loadEnv(f.home())
	if err != nil {
		return err
	}
	variables := env.exempting(target.Endpoint)
	r.Envs[f.home()] = env.envEdit
	if err := s.write(r); err != nil {
		return err
	}
	if err := errors.Join(update(env.path, variables), update(filepath.Join(f.home(), catalogName), target.Catalog)); err != nil {
		return err
	}
	return update(f.path, settings)
}

// Refresh brings the files that still hold our settings up to date. It asks for
// the target once it has the lock, so that a stale one cannot win a race.
func (s Setup) Refresh(ctx context.Context, current func() (Target, error)) error {
	return s.locked(ctx, func(r *record) error {
		target, err := current()
		if err != nil {
			return err
		}
		var failures []error // one broken file must not leave the other stale
		for _, e := range r.Edits {
			failures = append(failures, s.refreshFile(r, e, target))
		}
		return errors.Join(failures...)
	})
}

func (s Setup) refreshFile(r *record, e *edit, target Target) error {
	f, err := load(e.Path)
	if err != nil || f.before == nil {
		return err
	}
	if f.ourID() == e.Provider {
		e.refresh(f, target, false)
		return s.save(r, f, target)
	}
	e.withdraw(f.doc) // our table has been taken out or over
	settings, err := f.bytes()
	if err == nil {
		err = update(f.path, settings)
	}
	if err != nil {
		return err
	}
	return s.write(r)
}

// A File is one of Codex's files that holds our settings.
type File struct {
	Path            string
	Endpoint, Token string
	// Default is set when it makes plain `codex` use the gateway. Otherwise it
	// serves `codex -p grok`.
	Default bool
	// Exempt is set when Codex will not send its requests to a proxy.
	Exempt bool
	// Clash is a key of another tool's that Codex merges into our provider.
	Clash string
}

// Installed lists the files that we wrote and that still use the gateway.
func (s Setup) Installed() []File {
	r, err := s.read()
	if err != nil {
		return nil
	}
	var files []File
	for _, e := range r.Edits {
		if f, err := load(e.Path); err == nil && f.isOurs() && f.selected() == f.ourID() {
			files = append(files, r.describe(f))
		}
	}
	return files
}

func (r *record) describe(f *file) File {
	id := f.ourID()
	endpoint := f.text(id.key("base_url"))
	env, _ := r.loadEnv(f.home()) // one that cannot be read exempts nothing
	return File{
		Path: f.path, Endpoint: endpoint, Token: f.text(id.key("experimental_bearer_token")), Default: !f.isProfile(),
		Exempt: strings.TrimSpace(env.ours) == exemption(endpoint), Clash: f.base().clash(id),
	}
}
