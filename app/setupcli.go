package app

import (
	"context"
	"sync"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/provider"
	"gateway/ui/words"
)

type setupCLICommand struct {
	Latest    bool `help:"Install xAI's latest release, for when xAI no longer accepts the tested one."`
	IfMissing bool `help:"Do nothing if the gateway has its own copy, or grokPath names one."`
}

func (setupCLICommand) Help() string {
	return "It fetches the CLI with npm, keeps it in the gateway's state folder, and self-tests it, which spends nothing. " +
		"Any Grok CLI of your own stays as it is."
}

func (c setupCLICommand) Run(inv *invocation, g control.Gateway) error {
	release := control.TestedRelease
	if c.Latest {
		release = control.LatestRelease
	}
	if settings, err := config.Load(inv.settingsPath); c.IfMissing && err == nil && provider.HasChosenCLI(settings) {
		return nil
	}
	stop := inv.followInstallation(g)
	outcome, err := control.InstallCLI.Call(inv.ctx, g, release)
	if stop(); err == nil {
		inv.printf("%s\n", outcome)
	}
	return err
}

// followInstallation prints a line for each stage, and for each tenth of the way.
func (inv *invocation) followInstallation(g control.Gateway) (stop func()) {
	ctx, cancel := context.WithCancel(inv.ctx)
	var (
		watching sync.WaitGroup
		shown    control.Installation
	)
	watching.Go(func() {
		_ = g.Watch(ctx, func(status control.Status) { // the call itself reports a gateway that has gone
			if now := status.Installation; now != nil && (now.Stage != shown.Stage || now.Share >= shown.Share+0.1) {
				shown = *now
				inv.remark("%s", words.Installation(shown))
			}
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
