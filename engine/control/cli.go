package control

import (
	"time"

	"gateway/engine/turn"
)

// The operations on the Grok CLI.
var (
	// InstallCLI installs the gateway's own copy, self-tests it, and says how that
	// went. It goes on if the caller leaves, and Status.Installation follows it.
	InstallCLI = Op[Release, string]{"install-cli"}
	// TestCLI returns once each provider's CLI has had a self-test, or with true, another.
	TestCLI = Op[bool, None]{"test-cli"}
)

// A Release says which CLI to install.
type Release string

// The releases.
const (
	TestedRelease Release = "tested"
	LatestRelease Release = "latest"
)

// CLI is the Grok CLI that a provider uses.
type CLI struct {
	// Path is empty when none was found.
	Path    string `json:"path"`
	Version string `json:"version"`
	// Trouble is set when there is none that may be used, and Problem words that for
	// a terminal.
	Trouble *Notice `json:"trouble,omitzero"`
	Problem string  `json:"problem,omitzero"`
	// NeedsNode goes with Trouble when there is no npm to install one with.
	NeedsNode bool `json:"needsNode,omitzero"`
	// SelfTest is nil until this CLI has had one.
	SelfTest *SelfTest `json:"selfTest"`
}

// Usable reports whether there is a CLI that the gateway will use.
func (c CLI) Usable() bool { return c.Path != "" && c.Trouble == nil }

// SelfTest is how a CLI did against a scripted back end.
type SelfTest struct {
	Verdict Verdict     `json:"verdict"`
	Summary string      `json:"summary"`
	Remedy  turn.Remedy `json:"remedy,omitzero"`
	At      time.Time   `json:"at"`
	Seconds float64     `json:"seconds"`
}

// An Installation is a CLI on its way in.
type Installation struct {
	Stage Stage `json:"stage"`
	// Share is an estimate of how much is done, from 0 to 1.
	Share float64 `json:"share"`
}

// A Stage is what an installation is doing, as people read it.
type Stage string

// The stages.
const (
	Downloading Stage = "downloading"
	Unpacking   Stage = "unpacking"
	Testing     Stage = "testing"
)
