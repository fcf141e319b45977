package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/grok"
)

// CLIFor returns the CLI that a provider's settings describe.
func CLIFor(stateDir string, settings config.Provider) grok.CLI {
	return grok.CLI{Path: settings.GrokPath, Installed: installedCLI(stateDir), Home: homeOf(settings)}
}

func installedCLI(stateDir string) string { return filepath.Join(stateDir, "cli", "grok") }

// An Installer installs the gateway's own copy of the CLI, one release at a time.
type Installer struct {
	progress atomic.Pointer[control.Installation]
}

// Progress is nil unless an installation is under way.
func (in *Installer) Progress() *control.Installation { return in.progress.Load() }

// Install fetches and tests a release for the providers. It goes on if the caller stops waiting.
func (in *Installer) Install(ctx context.Context, providers []*Provider, release control.Release) (string, error) {
	var (
		outcome string
		failure error
	)
	if err := providers[0].await(ctx, func() { outcome, failure = in.install(providers, release) }); err != nil {
		return "", err
	}
	return outcome, failure
}

func (in *Installer) install(providers []*Provider, release control.Release) (outcome string, err error) {
	if !in.progress.CompareAndSwap(nil, &control.Installation{Stage: control.Downloading}) {
		return "", errors.New("the Grok CLI is being installed already")
	}
	show := func(progress *control.Installation) {
		in.progress.Store(progress)
		providers[0].Changed()
	}
	defer show(nil)
	// Bringing the program in is most of the wait, and testing it the rest.
	const fetching = 0.85
	first, version := providers[0], grok.TestedVersion
	if outcome = "Installed the Grok CLI " + version; release == control.LatestRelease {
		outcome, version = "Installed the latest Grok CLI", grok.Latest
	}
	err = first.CLI().Install(first.ctx, version, func(p grok.Progress) {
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
	var user *Provider
	for _, p := range providers {
		if p.CLI().Path == "" {
			user = p
			p.found.Store(nil)
			p.Account.Renew(p.ctx)
		}
	}
	if user == nil {
		return "", fmt.Errorf("it is installed, but the settings file names %s, which comes first; remove that path (grokPath)", first.CLI().Path)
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
