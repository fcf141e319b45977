// Package config reads, checks and edits the settings file.
package config

import (
	"path/filepath"
	"runtime"
	"time"

	"github.com/adrg/xdg"
)

const appFolder = "grok-gateway"

// DefaultPath is where the settings live unless --config says otherwise.
func DefaultPath() string { return filepath.Join(ourFolderIn(xdg.ConfigHome), "config.json") }

// ourFolderIn passes over the XDG variables on macOS. A shell may export them
// and Finder does not, and the app and the commands must find the same files.
func ourFolderIn(base string) string {
	if runtime.GOOS == "darwin" {
		base = filepath.Join(xdg.Home, "Library", "Application Support")
	}
	return filepath.Join(base, appFolder)
}

// Config is the whole settings file, with defaults filled in and every path
// absolute.
type Config struct {
	Listen         string     `json:"listen"`
	StateDirectory string     `json:"stateDirectory"`
	Providers      []Provider `json:"providers"`
	Savings        Savings    `json:"savings"`
	Limits         Limits     `json:"limits"`
}

// A Provider is one Grok account.
type Provider struct {
	ID    string       `json:"id"`
	Type  ProviderType `json:"type"`
	Label string       `json:"label"`
	// GrokPath is empty when the CLI is to be looked for.
	GrokPath string   `json:"grokPath"`
	GrokHome string   `json:"grokHome"`
	Sessions Sessions `json:"grokSessions"`
	// WebSearch lets a client that asks for a hosted search have xAI's.
	WebSearch bool `json:"webSearch"`
	// Models maps the names that callers use to the CLI's ids. When it is
	// empty, every model of the account is offered under ModelPrefix.
	Models        map[string]string   `json:"models"`
	ModelMetadata map[string]Metadata `json:"modelMetadata"`
	ModelPrefix   string              `json:"modelPrefix"`
}

// MainPrefix starts the names of the main account's models.
const MainPrefix = "grok/"

// ProviderType has one value today.
type ProviderType string

// GrokSubscription spends a subscription through the Grok CLI.
const GrokSubscription ProviderType = "grok-subscription"

// Metadata overrides what the CLI says about a model.
type Metadata struct {
	DisplayName     string     `json:"displayName"`
	ContextWindow   int        `json:"contextWindow"`
	InputModalities []Modality `json:"inputModalities"`
}

// Modality is a kind of input that a model takes.
type Modality string

// The modalities.
const (
	Text  Modality = "text"
	Image Modality = "image"
)

// Sessions sets how a provider's conversations are kept.
type Sessions struct {
	Mode            Mode `json:"mode"`
	Max             int  `json:"max"`
	ParkMinutes     int  `json:"parkMinutes"`
	ToolWaitMinutes int  `json:"toolWaitMinutes"`
	// CarryOverTokens is how much history may be carried over without the user's consent.
	CarryOverTokens int `json:"carryOverTokens"`
}

// Mode is the set of moves that a conversation may make.
type Mode string

// The modes.
const (
	Live      Mode = "live"
	Resumable Mode = "resumable"
	OneShot   Mode = "oneshot"
)

// Park is how long a session may sit idle after a finished turn.
func (s Sessions) Park() time.Duration { return time.Duration(s.ParkMinutes) * time.Minute }

// ToolWait is how long a session may wait for tool results.
func (s Sessions) ToolWait() time.Duration {
	return min(time.Duration(s.ToolWaitMinutes)*time.Minute, s.Park())
}

// Savings switches the features that spare the allowance.
type Savings struct {
	LoopGuard   bool    `json:"loopGuard"`
	MicroSkills bool    `json:"microSkills"`
	Context     Context `json:"context"`
}

// Context is how much of a resumable conversation the model keeps before it.
type Context string

// The sizes of context.
const (
	FullContext     Context = "full"     // all of it, until the client compacts
	StandardContext Context = "standard" // old results, arguments and reasoning are cleared
	LeanContext     Context = "lean"     // the same, and the client compacts early
)

// Endpoint is the base URL that clients use.
func (c *Config) Endpoint() string { return "http://" + c.Listen + "/v1" }

// DefaultSessions are the session settings of a provider that gives none.
func DefaultSessions() Sessions {
	return Sessions{Mode: Live, Max: 4, ParkMinutes: 30, ToolWaitMinutes: 25, CarryOverTokens: 20_000}
}

func defaultProvider() Provider {
	return Provider{ID: "grok", Type: GrokSubscription, Sessions: DefaultSessions()}
}

func defaults() *Config {
	return &Config{
		Listen:         "127.0.0.1:47650",
		StateDirectory: ourFolderIn(xdg.StateHome),
		Providers:      []Provider{defaultProvider()},
		Savings:        Savings{LoopGuard: true, Context: StandardContext},
		Limits:         Limits{StepsPerMessage: 250, PercentPerMessage: 10},
	}
}
