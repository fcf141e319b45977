package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"gateway/engine/control"
	"gateway/engine/records/crash"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return "It prints the cause of each failure. It stops on Ctrl-C, on SIGTERM and when its terminal closes, and reads the settings again on SIGHUP."
}

func (serveCommand) Run(inv *invocation) error {
	s := newService(inv)
	ctx, stop, err := s.open()
	if err != nil {
		return err
	}
	defer stop()
	if err := s.start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(inv.errOut, "gateway: serving %s\n", s.engine.Config().Endpoint())
	<-ctx.Done()
	return nil
}

// serveInstead is the menu-bar app where there can be no menu bar.
func serveInstead(inv *invocation, reason string) error {
	allowBackgroundWrites()
	_, _ = fmt.Fprintf(inv.errOut, "gateway: %s, so it only serves\n", reason)
	return serveCommand{}.Run(inv)
}

// open takes the control socket, ahead of the settings so that it works when
// they do not, and reloads on SIGHUP. The context ends when the gateway is to quit,
// and stop closes the whole service.
func (s *service) open() (running context.Context, stop func(), err error) {
	allowBackgroundWrites()
	running, quit := context.WithCancel(s.inv.ctx)
	control.Quit.Handle(s.hub, func(context.Context, control.None) (control.None, error) {
		quit()
		return control.None{}, nil
	})
	stopSocket, err := s.inv.socket().Serve(s.hub)
	if err != nil {
		quit()
		s.close()
		return nil, nil, err
	}
	attached := hasTerminal() && !signal.Ignored(syscall.SIGHUP) // as nohup leaves it
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(context.Background())
	go s.answer(ctx, hangUps, attached)
	return running, func() {
		quit()
		cancel()
		s.close()
		stopSocket()
	}, nil
}

// start has the engine serve, and keeps a file of any crash from then on.
func (s *service) start() error {
	err := s.engine.Start()
	if settings := s.engine.Config(); settings != nil {
		_ = crash.Watch(settings.StateDirectory) // the engine has said so if the folder is unusable
	}
	return err
}

// report prints a notice by its fixed words alone.
func (s *service) report(n control.Notice) {
	cause := cmp.Or(string(n.Cause), string(n.Code))
	if n.Upstream != 0 {
		cause += fmt.Sprintf(", xAI status %d", n.Upstream)
	}
	select {
	case s.reports <- fmt.Sprintf("gateway: %s %s (%s)", time.Now().Format(time.TimeOnly), n.Title, cause):
	default: // a terminal that is not being read must not hold a conversation up
	}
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
		case line := <-s.reports:
			s.inv.remark("%s", line)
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
