// Package doctor checks a gateway's set-up from end to end, without calling the
// model, and says how to fix what it finds.
package doctor

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"

	"gateway/app/clients"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/plumbing/private"
	"gateway/engine/provider"
	"gateway/engine/server"
	"gateway/engine/turn"
)

// An examination collects findings.
type examination struct {
	ctx    context.Context
	prefix string // names the provider, when there are several
	report control.Report
}

// Examine checks the settings that a status names, and all that follows from them.
func Examine(ctx context.Context, status control.Status) control.Report {
	x := &examination{ctx: ctx}
	x.report.Heading = fmt.Sprintf("Grok Gateway %s on %s/%s", status.Version, runtime.GOOS, runtime.GOARCH)
	settings, err := config.Load(status.SettingsPath)
	if err != nil {
		x.fail("Settings", err.Error(), "Fix that, or delete the file to get the defaults.")
		return x.report
	}
	x.pass("Settings", status.SettingsPath)
	for _, account := range settings.Providers {
		if len(settings.Providers) > 1 {
			x.prefix = account.ID + ": "
		}
		x.provider(provider.CLIFor(settings.StateDirectory, account), account, status)
	}
	x.prefix = ""
	x.permissions("State folder", settings.StateDirectory, server.TokenPath(settings.StateDirectory))
	x.port(settings, status)
	x.clients()
	x.codex(settings, clients.Codex.Find())
	x.history(settings.StateDirectory)
	return x.report
}

func (x *examination) pass(name, detail string)      { x.add(control.Passed, name, detail, "") }
func (x *examination) note(name, detail, fix string) { x.add(control.Caution, name, detail, fix) }
func (x *examination) fail(name, detail, fix string) { x.add(control.Failed, name, detail, fix) }

// offer gives the latest finding a remedy.
func (x *examination) offer(action turn.Action) {
	x.report.Findings[len(x.report.Findings)-1].Remedy.Action = action
}

// add leaves the user's name out of paths.
func (x *examination) add(verdict control.Verdict, name, detail, fix string) {
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		tilde := strings.NewReplacer(private.Resolve(home)+"/", "~/", home+"/", "~/")
		detail, fix = tilde.Replace(detail), tilde.Replace(fix)
	}
	x.report.Findings = append(x.report.Findings, control.Finding{Name: x.prefix + name, Verdict: verdict, Detail: detail, Fix: fix})
}

// permissions checks a folder and the secrets in it, as far as they exist.
func (x *examination) permissions(name string, paths ...string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			x.fail(name, path+" is open to other users", "Close it with: chmod go-rwx")
			return
		}
	}
	x.pass(name, paths[0]+" is private")
}

func (x *examination) port(settings *config.Config, status control.Status) {
	const name = "Port"
	if status.Endpoint == settings.Endpoint() {
		x.pass(name, "serving on "+settings.Listen)
		return
	}
	listener, err := new(net.ListenConfig).Listen(x.ctx, "tcp", settings.Listen)
	if err != nil {
		x.fail(name, settings.Listen+" is taken by another program", "Stop that program, or give the gateway another address in the settings file.")
		return
	}
	_ = listener.Close()
	if status.Problem != nil {
		x.fail(name, status.Problem.Detail, "Fix that.")
		x.offer(turn.Reload)
	} else {
		x.note(name, "nothing is serving on "+settings.Listen, "Start the gateway, or reload its settings if it is running.")
	}
}
