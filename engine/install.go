package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
)

// CLIFor returns the CLI that a provider's settings describe.
func CLIFor(stateDir string, settings config.Provider) grok.CLI {
	return grok.CLI{Path: settings.GrokPath, Installed: installedCLI(stateDir), Home: homeOf(settings)}
}

func installedCLI(stateDir string) string { return filepath.Join(stateDir, "cli", "grok") }

func (e *Engine) installCLI(ctx context.Context, release control.Release) (string, error) {
	providers, err := e.chosen("")
	if err != nil {
		return "", err
	}
	var (
		outcome string
		failure error
	)
	if err := providers[0].await(ctx, func() { outcome, failure = e.install(providers, release) }); err != nil {
		return "", err
	}
	return outcome, failure
}

func (e *Engine) install(providers []*provider, release control.Release) (outcome string, err error) {
	if !e.installation.CompareAndSwap(nil, &control.Installation{Stage: control.Downloading}) {
		return "", errors.New("the Grok CLI is being installed already")
	}
	show := func(in *control.Installation) {
		e.installation.Store(in)
		e.options.Changed()
	}
	defer show(nil)
	// Bringing the program in is most of the wait, and testing it the rest.
	const fetching = 0.85
	first, version := providers[0], grok.TestedVersion
	if outcome = "Installed the Grok CLI " + version; release == control.LatestRelease {
		outcome, version = "Installed the latest Grok CLI", grok.Latest
	}
	err = first.cli().Install(first.ctx, version, func(p grok.Progress) {
		stage := control.Downloading
		if p.Unpacking {
			stage = control.Unpacking
		}
		show(&control.Installation{Stage: stage, Share: p.Share * fetching})
	})
	if err != nil {
		return "", err
	}
	show(&control.Installation{Stage: control.Testing, Share: fetching})
	var user *provider
	for _, p := range providers {
		if p.cli().Path == "" {
			user = p
			p.found.Store(nil)
			p.account.Renew(p.ctx)
		}
	}
	if user == nil {
		return "", fmt.Errorf("it is installed, but the settings file names %s, which comes first; remove that path (grokPath)", first.cli().Path)
	}
	build, result, err := user.testCLI(false)
	if err != nil {
		return "", err
	}
	if refusal := result.Refusal(build); refusal != nil {
		return "", errors.New(refusal.Sentence)
	}
	return outcome + ". Self-test: " + result.Summary() + ".", nil
}

// HasChosenCLI reports whether the CLI is one that was named or installed, and not
// merely found.
func HasChosenCLI(settings *config.Config) bool {
	_, err := os.Stat(installedCLI(settings.StateDirectory))
	return err == nil || slices.ContainsFunc(settings.Providers, func(p config.Provider) bool { return p.GrokPath != "" })
}
