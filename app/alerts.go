//go:build cgo && (darwin || desktop)

package app

import (
	"log/slog"
	"slices"
	"time"

	"gateway/app/lookout"
	"gateway/engine/config"
	"gateway/engine/records/crash"
	"gateway/ui/desk"
	"gateway/ui/words"
)

// alertIfUnseen shows why the app could not start, unless a terminal will.
func alertIfUnseen(err error) {
	if err != nil && !hasTerminal() {
		desk.Alert("Grok Gateway could not start", words.Sentence(words.Plain(err.Error())))
	}
}

// postLookout has a crash announced, unless a terminal will show it. The command
// starts this program.
func postLookout(command []string) (dismiss func()) {
	if hasTerminal() {
		return func() {}
	}
	dismiss, err := lookout.Post(append(slices.Clip(command), "crashed"))
	if err != nil {
		slog.Warn("a crash will not be announced", "error", err)
		return func() {}
	}
	return dismiss
}

// crashedCommand is what the lookout runs.
type crashedCommand struct{}

func (crashedCommand) Run(inv *invocation) error {
	body := "Nothing can reach Grok through it until you open it again."
	if settings, err := config.Load(inv.settingsPath); err == nil {
		// A process that was killed leaves no report, and an old one would mislead.
		if path, at := crash.Last(settings.StateDirectory); time.Since(at) < time.Minute {
			body += " Please attach " + words.Plain(path) + " to a bug report."
		}
	}
	desk.Alert("Grok Gateway stopped unexpectedly", body)
	return nil
}
