package desk

import (
	"context"
	"os/exec"
)

var copiers = [][]string{{"/usr/bin/pbcopy"}}

// notify falls back on a script, which posts as Script Editor. That has
// permission less often than the app has.
func notify(title, body string) error {
	if notifyAsApp(title, body) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return runScript(ctx, "display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)", title, body)
}

// alert needs no permission, and leaves by itself if nobody is there.
func alert(title, body string) error {
	return runScript(context.Background(),
		"activate\ndisplay alert (item 2 of argv) message (item 3 of argv) as critical giving up after 600", title, body)
}

// runScript passes the text as arguments, so that none of it is read as script.
// The app's name comes first and ends the options, whatever the rest starts with.
func runScript(ctx context.Context, script, title, body string) error {
	return exec.CommandContext(ctx, "/usr/bin/osascript", "-e", "on run argv", "-e", script, "-e", "end run", appName, title, body).Run()
}
