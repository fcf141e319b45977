package codexsetup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gateway/engine/grok"
	"gateway/engine/plumbing/tomledit"
)

// FindCodex returns the Codex program, or "" when there is none.
func FindCodex() string { return cmp.Or(grok.ProgramsNamed("codex", AppFolders()...)...) }

// AppFolders are where the desktop app keeps its Codex, under its new name and its old one.
func AppFolders() (dirs []string) {
	home, _ := os.UserHomeDir()
	for _, app := range []string{"ChatGPT.app", "Codex.app"} {
		for _, root := range []string{"/", home} {
			resources := filepath.Join("/", root, "Applications", app, "Contents", "Resources")
			dirs = append(dirs, filepath.Join(resources, "codex-cli", "bin"), resources)
		}
	}
	return dirs
}

// ErrNotAsked reports that Verify got no answer, good or bad.
var ErrNotAsked = errors.New("no working Codex was found to check the settings with")

const verifyWait = 5 * time.Second

// verifyArguments make Codex load all its settings, print one that is made up
// here, and exit. It starts no server, and without its sign-in it fetches nothing.
var verifyArguments = []string{
	"-c", `cli_auth_credentials_store="ephemeral"`, "-c", `mcp_servers.gateway_check.command="true"`,
	"mcp", "get", "gateway_check",
}

// Verify asks a Codex program whether it loads the file. Codex's own complaint
// quotes values, which may be secrets, so the error names only a file and a key.
func (f File) Verify(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, verifyWait)
	defer cancel()
	arguments, home := verifyArguments, filepath.Dir(f.Path)
	files := []string{filepath.Join(home, configName)}
	if !f.Default {
		arguments, files = slices.Concat([]string{"-p", "grok"}, arguments), append(files, f.Path)
	}
	cmd := exec.CommandContext(ctx, program, arguments...)
	// npm's launcher needs the node that was installed with it.
	path := strings.Join(slices.Insert(grok.SearchPath(), 0, filepath.Dir(program)), string(filepath.ListSeparator))
	cmd.Env = []string{"CODEX_HOME=" + home, "HOME=" + os.Getenv("HOME"), "PATH=" + path}
	cmd.Dir, cmd.WaitDelay = "/", time.Second // no project adds its settings there
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	_, complaint, found := strings.Cut(string(output), "failed to load")
	if !found {
		return ErrNotAsked
	}
	if path, key := blame(complaint, files); key != nil {
		return fmt.Errorf("%s has a value for %s that Codex rejects", path, key)
	}
	return fmt.Errorf("the settings in %s do not load in Codex, which says why when you start it", strings.Join(files, " or "))
}

var (
	position   = regexp.MustCompile(`([\w.]+\.toml):(\d+):\d+`)
	separators = strings.NewReplacer("_", " ", "`", " ", "\n", " ")
)

// blame finds the key that a complaint is about: the one at its position, or
// else the longest that it mentions, as in "model instructions file".
func blame(complaint string, paths []string) (path string, key tomledit.Key) {
	at, words := position.FindStringSubmatch(complaint), separators.Replace(complaint)
	for _, candidate := range paths {
		f, err := load(candidate)
		if err != nil {
			continue
		}
		if at != nil && at[1] == filepath.Base(candidate) {
			line, _ := strconv.Atoi(at[2])
			return candidate, f.doc.KeyAt(line)
		}
		for _, k := range f.doc.Keys() {
			if len(k.String()) >= len(key.String()) && strings.Contains(words, " "+separators.Replace(k.String())+" ") {
				path, key = candidate, k
			}
		}
	}
	return path, key
}
