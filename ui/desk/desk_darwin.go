package desk

import (
	"context"
	"os/exec"
)

var copiers = [][]string{{"/usr/bin/pbcopy"}}

// notify passes the text as arguments, so that none of it is read as script.
// The app's name comes first and ends the options, whatever the rest starts with.
func notify(ctx context.Context, title, body string) error {
	return exec.CommandContext(ctx, "/usr/bin/osascript",
		"-e", "on run argv",
		"-e", "display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)",
		"-e", "end run",
		"Grok Gateway", title, body).Run()
}
