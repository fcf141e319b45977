package grok

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// inherited are the only variables that the CLI gets from us. Among those left
// behind are API keys, and whatever would lead it to the user's own files.
var inherited = slices.Concat([]string{"LANG", "LC_ALL", "TZ", "SSL_CERT_DIR"}, certificates, proxies)

var certificates = []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}

var proxies = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"}

// pinned are switches that outrank xAI's remote settings. Most have no key in
// config.toml.
var pinned = []string{
	// These stop model calls that the CLI would make of its own accord. It
	// compacts when it believes the window full, which is Codex's job.
	"GROK_TURN_SUMMARY=false", "GROK_TITLE_REFRESH=false", "GROK_DEBUG_CONTEXT_WINDOW=100000000",
	// Otherwise xAI can have a reply that hit the output limit continued.
	"GROK_LENGTH_SALVAGE=0",
	// Otherwise xAI can have each transcript copied to its servers.
	"GROK_STORAGE_MODE=local",
	// Campaigns and experiments can change any setting, the model included.
	"GROK_CAMPAIGNS=0", "GROK_DISABLE_EXPERIMENTS=1",
	// Otherwise xAI can add its plugin marketplace, or an image tool.
	"GROK_OFFICIAL_MARKETPLACE_AUTO_REGISTER=0", "GROK_IMAGE_EDIT=0",
}

// environment is all the variables of a program. Of two with one name, the later counts.
func (w *Workspace) environment(program string) []string {
	// The CLI runs git after a turn. On a Mac without Apple's command line tools,
	// that raises the dialog which offers to install them.
	path := w.emptyPath()
	if !IsNative(program) {
		path = pathFor(program)
	}
	env := []string{
		"GROK_HOME=" + string(w.cli.Home), "HOME=" + w.emptyHome(), "TMPDIR=" + w.emptyHome(), "PATH=" + path,
		"GIT_CEILING_DIRECTORIES=" + w.dir,
	}
	return slices.Concat(env, pinned, ours(inherited...), w.cli.proxySettings())
}

// samplingSettings lay a request's values over config.toml. The CLI has no flag or method for them.
func samplingSettings(s turn.Sampling) []string {
	if s == (turn.Sampling{}) {
		return nil
	}
	var overlay struct {
		Models struct {
			MaxOutput   int      `json:"max_completion_tokens,omitzero"`
			Temperature *float64 `json:"temperature,omitzero"`
			TopP        *float64 `json:"top_p,omitzero"`
		} `json:"models"`
	}
	overlay.Models.MaxOutput = s.MaxOutput
	if s.Temperature.IsSet {
		overlay.Models.Temperature = &s.Temperature.Value
	}
	if s.TopP.IsSet {
		overlay.Models.TopP = &s.TopP.Value
	}
	text, _ := json.Marshal(overlay) // the numbers came as JSON
	return []string{"GROK_CONFIG=" + string(text)}
}

// pathFor is a PATH on which a script finds node, first of all the one beside it.
func pathFor(script string) string {
	return strings.Join(slices.Insert(SearchPath(), 0, filepath.Dir(script)), ":")
}

// ours are those of some variables that this process has.
func ours(names ...string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// proxySettings keep loopback from any proxy, which would otherwise capture the
// MCP endpoint, token and all.
func (c CLI) proxySettings() (env []string) {
	direct := []string{os.Getenv("NO_PROXY"), os.Getenv("no_proxy"), "127.0.0.1"}
	if c.Proxy != "" {
		direct = []string{"127.0.0.1"}
		for _, name := range proxies {
			env = append(env, name+"="+c.Proxy)
		}
		for _, name := range append([]string{"GROK_EXTRA_CA_BUNDLE"}, certificates...) {
			env = append(env, name+"="+c.ProxyCA)
		}
	}
	noProxy := strings.Join(slices.Compact(slices.DeleteFunc(direct, func(hosts string) bool { return hosts == "" })), ",")
	return append(env, "NO_PROXY="+noProxy, "no_proxy="+noProxy)
}
