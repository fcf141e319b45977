package doctor

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gateway/app/clients"
	"gateway/engine/grok"
)

const versionWait = 10 * time.Second

// clients reports the version of each client that is installed. None has to be, since an
// SDK or an editor's extension leaves no program to find.
func (x *examination) clients() {
	var missing []string
	for _, client := range clients.All {
		program, check := client.Find(), client.Name+" version"
		if program == "" {
			missing = append(missing, client.Name)
			continue
		}
		switch version := x.versionOf(program); {
		case version != "":
			x.pass(check, version+", at "+program)
		case client.NeedsSetUp:
			x.fail(check, program+" does not run", "Install it again with: npm install -g "+client.Package)
		default:
			x.note(check, program+" does not run", "Install it again, if you use it.")
		}
	}
	if last := len(clients.All) - 1; len(missing) > last {
		x.note("Clients", "no "+strings.Join(missing[:last], ", ")+" or "+missing[last]+" was found",
			"Install one, unless you use the gateway from another program.")
	}
}

var versionNumber = regexp.MustCompile(`\d{1,6}\.\d{1,6}\.\d{1,6}`)

// versionOf is empty for a program that gives none.
func (x *examination) versionOf(program string) string {
	ctx, cancel := context.WithTimeout(x.ctx, versionWait)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	// npm's launcher needs the node that was installed with it.
	path := strings.Join(slices.Insert(grok.SearchPath(), 0, filepath.Dir(program)), ":")
	cmd.Dir, cmd.Env, cmd.WaitDelay = "/", append(os.Environ(), "PATH="+path), time.Second
	output, _ := cmd.Output()
	return string(versionNumber.Find(output))
}
