// Demo runs the app in a scratch folder against the stand-ins, with a few
// conversations at work. It needs no account, and leaves nothing behind.
//
//	demo [-sessions N] GATEWAY
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func main() {
	groktest.RunIfFake()
	sessions := flag.Int("sessions", 3, "how many conversations to hold, up to 16")
	flag.Parse()
	if flag.NArg() != 1 || *sessions < 0 || *sessions > 16 {
		fmt.Fprintln(os.Stderr, "usage: demo [-sessions 0..16] GATEWAY")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *sessions); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(gateway string, sessions int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "grok-gateway-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	backend, err := groktest.StartBackend("127.0.0.1:0")
	if err != nil {
		return err
	}
	defer backend.Close()
	s := stage{dir, backend}
	if err := s.prepare(min(max(sessions+3, 4), 16)); err != nil {
		return err
	}

	app := exec.CommandContext(ctx, gateway, "--config", s.settings())
	app.Env, app.Stdout, app.Stderr = s.environment(), os.Stdout, os.Stderr
	app.Cancel, app.WaitDelay = func() error { return app.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	if err := app.Start(); err != nil {
		return err
	}
	fmt.Printf("The demo is running from %s. Quit it from its menu, or with Ctrl-C.\n", dir)
	go s.direct(ctx, sessions)
	if err := app.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// direct starts the conversations once the gateway serves, and plays the person
// who approves a sign-in.
func (s stage) direct(ctx context.Context, sessions int) {
	const readingTime = 8 * time.Second
	var (
		socket  = control.SocketFor(s.settings())
		opening sync.Once
		waiting bool
	)
	follow := func(status control.Status) {
		if status.Endpoint == "" || len(status.Providers) == 0 {
			return
		}
		opening.Do(func() {
			go s.converse(ctx, status.Endpoint, sessions)
			_, _ = control.SetUpCodex.Call(ctx, socket, control.CodexSetup{Home: s.codexHome()})
			_, _ = control.OpenWindow.Call(ctx, socket, control.None{}) // a headless build has none
		})
		was := waiting
		waiting = status.Providers[0].Login.Active()
		if waiting && !was {
			time.AfterFunc(readingTime, func() { s.backend.Change(func(a *scripted.Account) { a.Approval = "" }) })
		} else if !waiting {
			s.backend.Change(func(a *scripted.Account) { a.Approval = "authorization_pending" })
		}
	}
	for errors.Is(socket.Watch(ctx, follow), control.ErrNotRunning) && pause(ctx, 50*time.Millisecond) {
		continue
	}
}

func pause(ctx context.Context, d time.Duration) (carryOn bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
