package clients

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

//go:embed opencode_plugin.js
var opencodePlugin []byte

const pluginVariable = "GROK_GATEWAY_OPENCODE"

// pluginSettings are what the plugin reads from pluginVariable.
type pluginSettings struct {
	Endpoint     string   `json:"endpoint"`
	Models       []string `json:"models"`
	Default      string   `json:"defaultModel"`
	UsersContent string   `json:"usersContent"`
}

// addOpencodePlugin lists the plugin in config, and returns the value for pluginVariable.
func addOpencodePlugin(r Request, config object) (string, error) {
	path, err := r.install("opencode-plugin/index.js", opencodePlugin)
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(path) // opencode 2 takes no bare file
	if err := config.merge(objectOf(map[string][]string{"plugin": {(&url.URL{Scheme: "file", Path: dir}).String()}})); err != nil {
		return "", fmt.Errorf("your %s cannot be used: %w", configVariable, err)
	}
	return string(objectOf(pluginSettings{
		Endpoint: r.Endpoint, Models: r.offered(), UsersContent: os.Getenv(configVariable),
		Default: strings.TrimPrefix(config.text("model"), opencodeProvider+"/"),
	}).compact()), nil
}

// opencode1NeedsPlugin spares a usual launch the plugin. With any plugin listed, opencode 1
// first waits for an npm install, which takes minutes when the registry is failing.
func opencode1NeedsPlugin(ctx context.Context, r Request, config object) (bool, error) {
	// Even this starts the install, and exits holding a lock that the real run would wait a minute for.
	locks, err := os.MkdirTemp("", "gateway-opencode-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(locks) }() // it holds nothing of the user's
	out, _, err := ask(ctx, r.Program, Launch{Args: []string{"debug", "config", "--pure"}, Env: map[string]string{
		configVariable: string(config.compact()), "XDG_STATE_HOME": locks, "npm_config_offline": "true", "npm_config_dry_run": "true",
	}})
	resolved, broken := parseObject([]byte(out))
	reason := leadsAway(resolved)
	if err != nil || broken != nil {
		reason = "`opencode debug config` failed"
	}
	if reason != "" && isPure(r.Args) {
		return false, fmt.Errorf("%s, and --pure or OPENCODE_PURE drops the plugin that keeps such a run on Grok, so nothing was started; leave it out", reason)
	}
	// The user's own plugins may add agents, and have opencode wait in any case.
	return reason != "" || len(resolved.list("plugin")) > 0 || slices.ContainsFunc(options(r.Args), bringsOtherSettings), nil
}

// leadsAway says what in opencode 1's resolved settings names another provider, if anything does.
func leadsAway(resolved object) string {
	if slices.ContainsFunc(resolved.list("enabled_providers"), func(name hujson.Value) bool { return textOf(name) != opencodeProvider }) {
		return "an administrator's enabled_providers allows another provider"
	}
	for _, kind := range []string{"agent", "command"} {
		entries := resolved.section(kind)
		for _, name := range entries.names() {
			if model := entries.section(name).text("model"); model != "" && !strings.HasPrefix(model, opencodeProvider+"/") {
				return fmt.Sprintf("the %s %s names a model outside %s", kind, name, opencodeProvider)
			}
		}
	}
	return ""
}

// bringsOtherSettings finds an argument that leads to an earlier session or another folder,
// whose models `debug config` does not show.
func bringsOtherSettings(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{"-c", "--continue", "-s", "--session", "--dir", "serve", "web", "acp", "pr"}, name) || isFolder(arg)
}

func isPure(args []string) bool {
	return hasOption(args, "--pure") || isOn(os.Getenv("OPENCODE_PURE"))
}
