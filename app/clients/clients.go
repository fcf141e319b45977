// Package clients lists the coding agents that we know, and starts them on the gateway.
// A launch adds to the user's own
// set-up, leaves it as it was, and stops if the requests could go anywhere else. The
// token is never in an argument.
package clients

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gateway/engine/client"
	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// All are the clients. Routing, the commands, doctor and the window follow this list.
// Others borrow Codex's headers, so a request that two match is the later one's.
var All = []Client{Codex, Claude, Opencode, Pi, Qwen}

// A Client is a program that can be started on the gateway.
type Client struct {
	// Dialect has its name, and how its requests are read. With no Matches, the general rules read them.
	client.Dialect
	// Program is its command, and its name after `gateway run`.
	Program string
	// Shortcut is set if Program is a command of the gateway's too.
	Shortcut bool
	// Package is npm's name for it.
	Package string
	// Prepare works out how to start it.
	Prepare func(context.Context, Request) (Launch, error)
	// Resume gives the arguments that reopen a chat, with the user's among them. It may be nil.
	Resume func(chat turn.Bookmark, args []string) []string
	// Caveat tells a person what does not work on Grok.
	Caveat string
	// NeedsSetUp is set if its own settings are pointed at the gateway for good. It then has
	// a step of its own in the window, and doctor fails if it does not run.
	NeedsSetUp bool
	// aliases are other commands for it, which are tried in turn.
	aliases []string
	// folders are where its own installers put it.
	folders []string
}

// A Request is the user's command, with the gateway that it is to run on.
type Request struct {
	control.Connection
	Gateway control.Gateway
	Program string
	Args    []string
	// StateDir is where a launch may keep private files.
	StateDir string
	// StatusCommand prints the allowance in one line, when a shell runs it.
	StatusCommand string
	// NewMode is set when the settings named no mode before this command.
	NewMode bool
	Remark  func(format string, args ...any)
}

// A Launch is how to start a client.
type Launch struct {
	Program string
	Args    []string
	// Env is added to the user's environment.
	Env map[string]string
	// Tend, if set, must run beside the client. It clears up once ended is closed, and
	// returns anything that the user should then be told.
	Tend func(ended <-chan struct{}) (remarks []string)
}

// Dialects are those of the clients whose requests can be told from any other's.
func Dialects() (dialects []client.Dialect) {
	for _, c := range All {
		if c.Matches != nil {
			dialects = append(dialects, c.Dialect)
		}
	}
	return dialects
}

// Command is what follows `gateway` to start the client.
func (c Client) Command() string {
	if c.Shortcut {
		return c.Program
	}
	return "run " + c.Program
}

// Find returns the client's program, or "".
func (c Client) Find() string {
	var found []string
	for _, name := range append([]string{c.Program}, c.aliases...) {
		found = append(found, grok.ProgramsNamed(name, c.folders...)...)
	}
	return cmp.Or(found...)
}

// Environ is the client's whole environment.
func (l Launch) Environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, replaced := l.Env[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		env = append(env, name+"="+l.Env[name])
	}
	return env
}

// answerWait is far longer than a client takes to start on a busy machine.
const answerWait = time.Minute

// ask runs a command of the client's that makes no model call, and returns what it printed.
func ask(ctx context.Context, program string, question Launch) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, program, question.Args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = question.Environ(), &out, &errOut, time.Second
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

func (r Request) host() string {
	address, _ := url.Parse(r.Endpoint) // the settings have checked it
	return address.Hostname()
}

// direct keeps requests for the gateway, which hold its token, from any proxy. Lists are
// further hosts that the user exempts.
func (r Request) direct(lists ...string) map[string]string {
	var hosts []string
	for _, list := range slices.Concat([]string{os.Getenv("NO_PROXY"), os.Getenv("no_proxy")}, lists) {
		if list != "" && !slices.Contains(hosts, list) {
			hosts = append(hosts, list)
		}
	}
	if !exempts(strings.Join(hosts, ","), r.host()) {
		hosts = append(hosts, r.host())
	}
	list := strings.Join(hosts, ",")
	if slices.Contains(hosts, "*") {
		list = "*"
	}
	return map[string]string{"NO_PROXY": list, "no_proxy": list}
}

// install gives a file in the state folder its content, and returns its path. It leaves one
// that is up to date alone, since a running client would load it again.
func (r Request) install(name string, content []byte) (string, error) {
	path := filepath.Join(r.StateDir, name)
	if old, _ := private.ReadFile(path); bytes.Equal(old, content) {
		return path, nil
	}
	if err := private.MakeDir(filepath.Dir(path)); err != nil {
		return "", err
	}
	return path, private.WriteFile(path, content)
}

func inHome(path string) string {
	home, _ := os.UserHomeDir() // the gateway's own settings could not be found without it
	return filepath.Join(home, path)
}

// inFoldersDownTo puts each name in every folder from the root down to a given one.
func inFoldersDownTo(folder string, names ...string) (paths []string) {
	folder, _ = filepath.Abs(folder) // with no working folder, the client will not start
	if parent := filepath.Dir(folder); folder != "" && parent != folder {
		paths = inFoldersDownTo(parent, names...)
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}
