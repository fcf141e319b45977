package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/plumbing/private"
)

// How long a gateway may take to start or to stop.
const (
	startWait = 15 * time.Second
	stopWait  = 30 * time.Second
)

// outputName is the file in the state folder that a gateway in the background prints to.
const outputName = "gateway.log"

// status is the gateway's as it stands, with no wait for a fresh allowance figure.
func (inv *invocation) status(g control.Gateway) (status control.Status, err error) {
	ctx, cancel := context.WithCancel(inv.ctx)
	defer cancel()
	seen := false
	err = g.Watch(ctx, func(s control.Status) {
		status, seen = s, true
		cancel()
	})
	if seen {
		return status, nil
	}
	return status, err
}

// ensureRunning returns the status of a gateway that is serving. If none is
// running, it starts one that outlives this command and its terminal.
func (inv *invocation) ensureRunning() (control.Status, error) {
	var exited <-chan error
	if !inv.socket().Running(inv.ctx) {
		var err error
		if exited, err = inv.startInBackground(); err != nil {
			return control.Status{}, err
		}
	}
	for deadline := time.After(startWait); ; {
		status, err := inv.status(inv.socket())
		switch {
		case err == nil && status.Endpoint != "":
			return status, nil
		case err == nil && status.Problem != nil:
			return status, errors.New(status.Problem.Detail)
		}
		select {
		case err := <-exited:
			if exited = nil; !inv.socket().Running(inv.ctx) { // or else another command has just started one
				return status, err
			}
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			return status, errors.New("the gateway did not start; run `gateway serve` to see why")
		case <-inv.ctx.Done():
			return status, inv.ctx.Err()
		}
	}
}

// startInBackground gives a channel that tells why the gateway exited, if it does.
func (inv *invocation) startInBackground() (exited <-chan error, err error) {
	settings, err := config.Load(inv.settingsPath)
	if err != nil {
		return nil, err
	}
	command, err := inv.ownCommand()
	if err = cmp.Or(err, private.MakeDir(settings.StateDirectory)); err != nil {
		return nil, err
	}
	output, err := os.OpenFile(filepath.Join(settings.StateDirectory, outputName), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(command[0], command[1:]...) //nolint:noctx // it is meant to outlive us
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = "/", output, output, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	inv.remark("Started the gateway. `gateway stop` stops it.")
	failure := make(chan error, 1)
	go func() {
		_ = cmd.Wait()
		printed, _ := os.ReadFile(output.Name())
		lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
		failure <- fmt.Errorf("it stopped at once: %s", strings.TrimPrefix(lines[len(lines)-1], "gateway: "))
	}()
	return failure, nil
}

// ownCommand starts this program again with the same settings.
func (inv *invocation) ownCommand() ([]string, error) {
	program, err := os.Executable()
	if inv.settingsPath == config.DefaultPath() {
		return []string{program}, err
	}
	return []string{program, "--config", inv.settingsPath}, err
}

type stopCommand struct{}

func (stopCommand) Run(inv *invocation) error {
	if !inv.socket().Running(inv.ctx) {
		inv.printf("The gateway is not running.\n")
		return nil
	}
	ctx, cancel := context.WithTimeout(inv.ctx, stopWait)
	defer cancel()
	if _, err := control.Quit.Call(ctx, inv.socket(), control.None{}); err != nil && !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	// The socket is the last thing that a gateway closes.
	if err := inv.socket().Watch(ctx, func(control.Status) {}); !errors.Is(err, control.ErrNotRunning) {
		return fmt.Errorf("the gateway has not stopped yet: %w", err)
	}
	inv.printf("Stopped the gateway.\n")
	return nil
}
