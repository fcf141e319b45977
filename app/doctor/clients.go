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
func (x *examination) clients(codex string) {
	before := len(x.report.Findings)
	if codex != "" {
		if version := x.versionOf(codex); version == "" {
			x.fail("Codex version", codex+" does not run", "Install it again with: npm install -g @openai/codex")
		} else {
			x.pass("Codex version", version+", at "+codex)
		}
	}
	for _, client := range clients.All {
		program := client.Find()
		if program == "" {
			continue
		}
		if version := x.versionOf(program); version == "" {
			x.note(client.Name+" version", program+" does not run", "Install it again, if you use it.")
		} else {
			x.pass(client.Name+" version", version+", at "+program)
		}
	}
	if len(x.report.Findings) == before {
		x.note("Clients", "no Codex, Claude Code or opencode was found", "Install one, unless you use the gateway from another program.")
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
