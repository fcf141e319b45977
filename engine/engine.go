// Package engine assembles the gateway's parts, and starts, reloads and stops
// them. It knows nothing of the commands or the desktop.
package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"gateway/engine/client"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/notice"
	"gateway/engine/pause"
	"gateway/engine/plumbing/private"
	"gateway/engine/provider"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/savings/skills"
	"gateway/engine/server"
	"gateway/engine/turn"
)

// Options are what an Engine needs from its host. The functions must not block.
type Options struct {
	SettingsPath string
	// Dialects are those of the clients that get more than a plain caller does.
	Dialects []client.Dialect
	// Changed is called when the status may have changed.
	Changed func()
	// Offered is called when the address, a mode or the list of models may have.
	Offered func()
	// Noticed is called with each notice, a repeated one too.
	Noticed func(control.Notice)
	// OpenBrowser shows a sign-in page.
	OpenBrowser func(url string)
}

// An Engine is a gateway. Until Start it only reads and edits files, which is
// how commands work when no gateway is running.
type Engine struct {
	options   Options
	notices   notice.Board
	pause     pause.Switch
	installer provider.Installer

	ctx        context.Context // ends with Close
	cancel     context.CancelFunc
	background sync.WaitGroup

	reloading sync.Mutex // held for a whole reload, and guards the next three
	started   bool
	server    *server.Server
	unlock    func() // of the state folder

	mu        sync.Mutex // guards the rest
	config    *config.Config
	shared    provider.Shared
	providers []*provider.Provider
	endpoint  string
	problem   *control.Notice
}

// New returns an engine that has not read its settings yet.
func New(options Options) *Engine {
	e := &Engine{options: options, notices: notice.Board{Changed: options.Changed, Posted: options.Noticed}}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e
}

// Start loads the settings and listens. After an error the engine still gives
// its status, and Reload tries again.
func (e *Engine) Start() error {
	e.reloading.Lock()
	e.started = true
	e.reloading.Unlock()
	return e.Reload()
}

// Reload applies the settings file. Sessions carry on, and so do the settings
// in force if the file is broken.
func (e *Engine) Reload() error {
	e.reloading.Lock()
	defer e.reloading.Unlock()
	title, err := e.reload()
	e.mu.Lock()
	e.problem = nil
	if err != nil {
		e.problem = &control.Notice{
			At: time.Now(), Severity: turn.Fault, Code: "not_serving", Title: title, Detail: err.Error(),
			Remedy: turn.Remedy{Action: turn.Reload},
		}
	}
	e.mu.Unlock()
	e.options.Changed()
	if err == nil && e.started {
		e.options.Offered()
	}
	return err
}

func (e *Engine) reload() (title string, err error) {
	c, err := config.Load(e.options.SettingsPath)
	switch {
	case e.ctx.Err() != nil:
		return "The gateway is shutting down", errors.New("the gateway is shutting down")
	case err != nil:
		return "The settings file has a mistake", err
	case e.unlock != nil && c.StateDirectory != e.Config().StateDirectory:
		return "Restart to change the state folder", errors.New("stateDirectory cannot change while the gateway runs; restart it")
	}
	if e.started && e.unlock == nil {
		if e.unlock, err = lockState(c.StateDirectory); err != nil {
			return "The state folder cannot be used", err
		}
	}
	e.configure(c)
	if !e.started {
		return "", nil
	}
	for _, p := range e.allProviders() {
		p.Start()
	}
	return "Cannot listen on " + c.Listen, e.listen(c)
}

func lockState(dir string) (unlock func(), err error) {
	if err := private.MakeDir(dir); err != nil {
		return nil, fmt.Errorf("stateDirectory: %w", err)
	}
	unlock, err = private.TryLock(filepath.Join(dir, "gateway.lock"))
	if errors.Is(err, private.ErrLocked) {
		return nil, fmt.Errorf("another gateway is using %s; quit it, or give this one its own stateDirectory", dir)
	}
	return unlock, err
}

// configure keeps each provider whose account is the same, and closes the rest.
func (e *Engine) configure(c *config.Config) {
	e.mu.Lock()
	if e.config == nil || e.config.StateDirectory != c.StateDirectory {
		dir := c.StateDirectory
		e.pause.Load(dir)
		e.providers, e.shared = nil, provider.Shared{
			StateDir: dir, Telemetry: telemetry.Open(dir), Ledger: ledger.Open(dir), Skills: skills.Open(dir), Notices: &e.notices, Pause: &e.pause,
			Changed: e.options.Changed, Offered: e.options.Offered, OpenBrowser: e.options.OpenBrowser,
		}
	}
	old := slices.Clone(e.providers)
	e.config, e.providers = c, nil
	for _, settings := range c.Providers {
		var p *provider.Provider
		if i := slices.IndexFunc(old, func(p *provider.Provider) bool { return p.Serves(settings) }); i >= 0 {
			p = old[i]
			old = slices.Delete(old, i, i+1)
		} else {
			p = provider.New(e.shared, settings)
		}
		p.Configure(settings, c.Savings, c.Limits)
		e.providers = append(e.providers, p)
	}
	e.mu.Unlock()
	for _, p := range old {
		p.Close()
	}
}

// listen moves to a new address only once it has it, and lets the requests on
// the old one finish.
func (e *Engine) listen(c *config.Config) error {
	if e.Endpoint() == c.Endpoint() {
		return nil
	}
	token, err := server.Token(e.ctx, c.StateDirectory)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(e.ctx, "tcp", c.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("another program is listening on %s; stop it, or set \"listen\" to another port in %s", c.Listen, e.options.SettingsPath)
	} else if err != nil {
		return fmt.Errorf("%w; check \"listen\" in %s", err, e.options.SettingsPath)
	}
	if old := e.server; old != nil {
		e.background.Go(func() { old.Shutdown(e.ctx) })
	}
	e.server = server.Start(listener, token, routes(e.options.Dialects), e)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.endpoint = c.Endpoint()
	return nil
}

// Close ends every session and returns once nothing is left running.
func (e *Engine) Close() {
	e.reloading.Lock()
	defer e.reloading.Unlock()
	var closing sync.WaitGroup
	for _, p := range e.allProviders() {
		closing.Go(p.Close)
	}
	closing.Wait()
	if e.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		e.server.Shutdown(ctx)
	}
	e.cancel()
	e.background.Wait()
	if e.unlock != nil {
		e.unlock()
	}
}

// Config returns the settings in force, or nil when none have loaded.
func (e *Engine) Config() *config.Config {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.config
}

// Endpoint is the base URL that the engine serves, or empty.
func (e *Engine) Endpoint() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.endpoint
}

func (e *Engine) allProviders() []*provider.Provider {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.providers
}
