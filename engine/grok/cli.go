// Package grok holds everything that is particular to the Grok Build CLI:
// finding it, its private home, its profile and environment, the ACP dialect
// that it speaks, signing in, and what its errors mean.
package grok

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gateway/engine/turn"
)

// TestedVersion is the CLI release that the end-to-end tests run.
const TestedVersion = "1.0.41"

// SilenceLimit is well past the wait after which the CLI itself gives up on a
// silent model, so it is reached only when the CLI has frozen.
const SilenceLimit = 20 * time.Minute

// A CLI is the Grok CLI together with one account's private home.
type CLI struct {
	// Path is the grokPath setting: a file, a command name, or empty.
	Path string
	// Installed is where the gateway's own copy is, if it has installed one.
	Installed string
	Home      Home
	// Gate, when set, is asked before any process hears a conversation.
	Gate Gate
	// Proxy, when set, receives all that the CLI sends beyond loopback, and ProxyCA is
	// the file with the certificate that lets it answer for other hosts.
	Proxy, ProxyCA string
}

// Find returns the program to run: the one that Path names, or else the gateway's
// own copy, or else the likeliest program of that name. Its error says how to get one.
func (c CLI) Find() (string, error) {
	if c.Path == "" && isProgram(c.Installed) {
		return c.Installed, nil
	}
	found := []string{c.Path}
	if !filepath.IsAbs(c.Path) {
		found = ProgramsNamed(cmp.Or(c.Path, "grok"))
	}
	if c.Path == "" || c.Path == "grok" {
		slices.SortStableFunc(found, func(a, b string) int { return doubt(a) - doubt(b) })
	}
	switch {
	case c.Path == "" && len(found) == 0:
		return "", turn.ErrCLIMissing
	case len(found) == 0 || !isProgram(found[0]):
		return "", turn.ErrCLIMissing.Offering(turn.Remedy{Action: turn.Reload}).Saying(
			"There is no program at %s, so correct or remove the CLI's path in the settings file (grokPath).", c.Path)
	case isNodeScript(found[0]):
		return c.pastLauncher(found[0]), nil
	default:
		return found[0], nil
	}
}

// doubt ranks the programs called grok, without running any. Other projects use that name
// too, so what xAI's installers left comes first. After that, native ones beat scripts.
func doubt(path string) (rank int) {
	target, _ := filepath.EvalSymlinks(path)
	traces := path + target
	if !IsNative(path) {
		rank, traces = 1, traces+string(head(path)) // a shim names what it stands for
	}
	if !strings.Contains(traces, "/.grok/") && !strings.Contains(traces, npmPackage) {
		rank += 2
	}
	return rank
}

// ProgramsNamed lists the programs of a name along SearchPath, and then in further folders.
func ProgramsNamed(name string, further ...string) (paths []string) {
	for _, dir := range append(SearchPath(), further...) {
		if path := filepath.Join(dir, name); isProgram(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// SearchPath is PATH followed by the places that installers use, because an
// app started from Finder gets a bare PATH.
func SearchPath() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	home, _ := os.UserHomeDir()
	for _, dir := range []string{".grok/bin", ".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", "Library/pnpm", ".local/share/pnpm"} {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	dirs = append(dirs, "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin", "/bin")
	for _, pattern := range nodeManagers {
		versions, _ := filepath.Glob(filepath.Join(home, pattern))
		slices.SortFunc(versions, func(a, b string) int { return cmp.Compare(majorVersion(b), majorVersion(a)) })
		dirs = append(dirs, versions...)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// nodeManagers keep one folder of npm's programs for each version of Node.
var nodeManagers = []string{
	".nvm/versions/node/*/bin", ".local/share/mise/installs/node/*/bin", ".asdf/installs/nodejs/*/bin",
	".local/share/fnm/node-versions/*/installation/bin", "Library/Application Support/fnm/node-versions/*/installation/bin",
}

func majorVersion(bin string) (major int) {
	folder := filepath.Base(strings.TrimSuffix(filepath.Dir(bin), "/installation"))
	_, _ = fmt.Sscanf(strings.TrimPrefix(folder, "v"), "%d", &major) // an alias such as "latest" comes last
	return major
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// pastLauncher swaps npm's Node script for the native program where it can.
// The script needs node, stays on as a parent process, and unpacks a copy into
// GROK_HOME that it would go on using after an upgrade.
func (c CLI) pastLauncher(path string) string {
	script, _ := filepath.EvalSymlinks(path)
	home, _ := os.UserHomeDir()
	for _, installed := range []string{filepath.Join(filepath.Dir(script), "grok-native"), filepath.Join(home, ".grok/bin/grok")} {
		if IsNative(installed) {
			return installed
		}
	}
	// This comes last because grokHome may be the very folder of that install.
	if IsNative(c.unpacked()) && !isOlder(c.unpacked(), script) {
		return c.unpacked()
	}
	return path
}

// unpacked is where npm's script puts its copy of the native program.
func (c CLI) unpacked() string { return filepath.Join(string(c.Home), "bin", "grok") }

// ShareUnpacked makes a launcher run the copy that it unpacked into another CLI's home.
// Left to itself it would unpack a new one, perhaps of another release.
func (c CLI) ShareUnpacked(other CLI) error {
	if !isProgram(other.unpacked()) {
		return nil
	}
	return os.Symlink(filepath.Dir(other.unpacked()), filepath.Dir(c.unpacked()))
}

// dropStaleCopy comes before npm's script is run, which would otherwise go on
// using the copy that it unpacked before an upgrade.
func (c CLI) dropStaleCopy() {
	if _, err := os.Lstat(c.unpacked()); err != nil {
		return
	}
	if path, err := c.Find(); err == nil && isNodeScript(path) && isOlder(c.unpacked(), path) {
		_ = os.RemoveAll(filepath.Dir(c.unpacked()))
	}
}

// shims are the programs that Volta and mise link every command to. Like a script,
// they need the user's HOME to find what they stand for.
var shims = []string{"volta-shim", "mise"}

// IsNative reports whether a program runs with no help from PATH or HOME.
func IsNative(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	return filepath.IsAbs(path) && isProgram(path) && !slices.Contains(shims, filepath.Base(target)) &&
		!bytes.HasPrefix(firstLine(path), []byte("#!"))
}

var nodeShebang = regexp.MustCompile(`^#!.*[/\s]node(\s|$)`)

func isNodeScript(path string) bool { return nodeShebang.Match(firstLine(path)) }

func firstLine(path string) []byte {
	line, _, _ := bytes.Cut(head(path), []byte("\n"))
	return line
}

func head(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 4096))
	return data
}

func isOlder(path, than string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(than)
	return errA == nil && errB == nil && a.ModTime().Before(b.ModTime())
}
