// Package clients starts coding agents on the gateway without changing their own
// settings or sign-ins. The token is never in an argument.
package clients

import (
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gateway/engine/control"
	"gateway/engine/grok"
)

// A Client is a program that can be started on the gateway.
type Client struct {
	Name string
	// Program is its command, and the gateway's command for it too.
	Program string
	// Package is npm's name for it.
	Package string
	// folder is where its own installer puts it, under the user's home.
	folder string
	// prepare may write a private file in a folder.
	prepare func(c control.Connection, dir string) (Launch, error)
}

// A Launch is what to add to a client's arguments and environment.
type Launch struct {
	Args []string
	Env  map[string]string
}

// All are the clients.
var All = []Client{Claude, Opencode}

// Find returns the client's program, or "".
func (c Client) Find() string {
	home, _ := os.UserHomeDir()
	for _, dir := range append(grok.SearchPath(), filepath.Join(home, c.folder)) {
		if path, err := exec.LookPath(filepath.Join(dir, c.Program)); err == nil {
			return path
		}
	}
	return ""
}

// Prepare returns the arguments that go first, and the whole environment.
func (c Client) Prepare(connection control.Connection, stateDir string) (args, env []string, err error) {
	launch, err := c.prepare(connection, stateDir)
	env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, replaced := launch.Env[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		env = append(env, name+"="+launch.Env[name])
	}
	return launch.Args, env, err
}

// direct keeps requests for the gateway, which hold its token, from any proxy.
func direct(endpoint string) map[string]string {
	address, _ := url.Parse(endpoint) // the settings have checked it
	hosts := slices.DeleteFunc([]string{os.Getenv("NO_PROXY"), os.Getenv("no_proxy"), address.Hostname()}, func(list string) bool { return list == "" })
	list := strings.Join(slices.Compact(hosts), ",")
	if slices.Contains(hosts, "*") {
		list = "*"
	}
	return map[string]string{"NO_PROXY": list, "no_proxy": list}
}
