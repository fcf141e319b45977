package app

import (
	"context"
	"os"
	"sync/atomic"

	"gateway/app/clients"
	"gateway/app/clients/codexsetup"
	"gateway/app/doctor"
	"gateway/engine"
	"gateway/engine/config"
	"gateway/engine/control"
)

// A service is an engine together with the parts of a gateway that lie outside
// it: Codex's set-up and the doctor.
type service struct {
	inv    *invocation
	engine *engine.Engine
	hub    *control.Hub
	codex  *codexsetup.Service

	launchAtLogin atomic.Bool

	offered chan struct{} // asks for Codex's set-up to be brought up to date
	reports chan string   // lines for the terminal
	closing chan struct{}
	closed  chan struct{}
}

func newService(inv *invocation) *service {
	s := &service{
		inv: inv, offered: make(chan struct{}, 1), reports: make(chan string, 64),
		closing: make(chan struct{}), closed: make(chan struct{}),
	}
	s.hub = control.NewHub(s.status)
	s.engine = engine.New(engine.Options{
		SettingsPath: inv.settingsPath, Dialects: clients.Dialects(),
		Changed: s.hub.Changed, Noticed: s.report, OpenBrowser: openBrowser,
		Offered: func() {
			select {
			case s.offered <- struct{}{}:
			default:
			}
		},
	})
	s.engine.Register(s.hub)
	s.codex = codexsetup.Serve(s.hub, s.engine, inv.settingsPath)
	control.Look.Handle(s.hub, s.look)
	control.GetConnection.Handle(s.hub, s.connection)
	control.ListModels.Handle(s.hub, s.listModels)
	control.Doctor.Handle(s.hub, func(ctx context.Context, _ control.None) (control.Report, error) {
		_, err := control.TestCLI.Call(ctx, s.hub, false)
		return doctor.Examine(ctx, s.status()), err
	})
	go s.followEngine()
	return s
}

func (s *service) status() control.Status {
	status := s.engine.Status()
	status.Version, status.Codex = s.inv.version, s.codex.State()
	status.Demo, status.LaunchAtLogin = os.Getenv("GROK_GATEWAY_DEMO") != "", s.launchAtLogin.Load()
	return status
}

func (s *service) look(ctx context.Context, _ control.None) (control.Status, error) {
	s.engine.Look(ctx)
	s.codex.Inspect()
	return s.status(), nil
}

func (s *service) followEngine() {
	defer close(s.closed)
	for {
		select {
		case <-s.offered:
			s.codex.Refresh()
		case <-s.closing:
			if len(s.offered) > 0 {
				s.codex.Refresh()
			}
			return
		}
	}
}

func (s *service) close() {
	s.engine.Close()
	close(s.closing)
	<-s.closed
}

// connect returns the gateway that is running, or else a service of its own that
// only works on the files. That one comes even with an error in the settings.
func (inv *invocation) connect() (control.Gateway, error) {
	if socket := inv.socket(); socket.Running(inv.ctx) {
		return socket, nil
	}
	s := newService(inv)
	inv.release = s.close
	return s.hub, s.engine.Reload()
}

func (inv *invocation) settings() (*config.Config, error) { return config.Load(inv.settingsPath) }

func (inv *invocation) socket() control.Socket { return control.SocketFor(inv.settingsPath) }
