package app

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return "It stops on Ctrl-C, on SIGTERM and when its terminal closes, and reads the settings again on SIGHUP."
}

func (serveCommand) Run(inv *invocation) error {
	s := newService(inv)
	stop, err := s.open()
	if err != nil {
		return err
	}
	defer stop()
	if err := s.engine.Start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(inv.errOut, "gateway: serving %s\n", s.engine.Config().Endpoint())
	<-inv.ctx.Done()
	return nil
}

// serveInstead is the menu-bar app where there can be no menu bar.
func serveInstead(inv *invocation, reason string) error {
	_, _ = fmt.Fprintf(inv.errOut, "gateway: %s, so it only serves\n", reason)
	return serveCommand{}.Run(inv)
}

// open takes the control socket, ahead of the settings so that it works when
// they do not, and reloads on SIGHUP. Stop closes the whole service.
func (s *service) open() (stop func(), err error) {
	stopSocket, err := s.inv.socket().Serve(s.hub)
	if err != nil {
		s.close()
		return nil, err
	}
	attached := hasTerminal() && !signal.Ignored(syscall.SIGHUP) // as nohup leaves it
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(context.Background())
	go s.answer(ctx, hangUps, attached)
	return func() {
		cancel()
		s.close()
		stopSocket()
	}, nil
}

// answer tells the two meanings of SIGHUP apart. A shell may send it just before
// its terminal goes, so the terminal is looked for a moment later.
func (s *service) answer(ctx context.Context, hangUps <-chan os.Signal, attached bool) {
	var look <-chan time.Time
	for {
		select {
		case <-hangUps:
			look = time.After(time.Second)
			if err := s.engine.Reload(); err != nil {
				_, _ = fmt.Fprintln(s.inv.errOut, "gateway: the settings were not fully applied:", err)
			}
		case <-look:
			if attached && !hasTerminal() {
				_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
				return // a second one would cut the shutdown short
			}
		case <-ctx.Done():
			return
		}
	}
}
