package control

import "gateway/engine/turn"

// The actions that set Codex up.
var (
	RemedySetUpCodex   = turn.NewAction("set_up_codex", "Set Up Codex…", "Run `gateway setup codex`.")
	RemedySetUpDefault = turn.NewAction("set_up_codex_default", "Set Up Codex…", "Run `gateway setup codex --default`.")
)

// SwitchCodexApp puts the Codex app on Grok, or with false, back on what it used
// before. It says what the user will notice.
var SwitchCodexApp = Op[bool, string]{"switch-codex-app"}

// CodexSetup says how to set Codex up.
type CodexSetup struct {
	// Mode is written into the settings for every provider, once the set-up has
	// worked. Empty means Resumable, for only the providers that name no mode.
	Mode Mode `json:"mode"`
	// Default edits config.toml, where otherwise a profile is written.
	Default bool `json:"default"`
	// Undo takes back all that was written, either way.
	Undo bool `json:"undo"`
	// Home is Codex's home, or empty for the usual one.
	Home string `json:"home"`
	// Program is the Codex that checks the result, or empty to look for one.
	Program string `json:"program"`
}

// A CodexOutcome says what a set-up did.
type CodexOutcome struct {
	Summary string `json:"summary"`
	// Chats says which chats have left Codex's list and how to get them back.
	Chats string `json:"chats"`
	// Command starts Codex on the gateway. It is empty after an undo.
	Command string `json:"command"`
}

// Codex says how Codex has been set up to use the gateway.
type Codex struct {
	// Profile is set when `codex -p grok` works, and Default when plain `codex`,
	// the Codex app and the IDE extension use the gateway.
	Profile bool `json:"profile"`
	Default bool `json:"default"`
	// Missing is set when no Codex program was found.
	Missing bool `json:"missing"`
	// KeepsMode is set when the settings name a mode, which a set-up leaves alone.
	KeepsMode bool `json:"keepsMode"`
}

// IsSetUp reports whether Codex uses the gateway in either way.
func (c Codex) IsSetUp() bool { return c.Profile || c.Default }

// Command starts Codex on the gateway.
func (c Codex) Command() string {
	if c.Default {
		return "codex"
	}
	return "codex -p grok"
}
