package grok

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inherited are the only variables that the CLI gets from us. Among those left
// behind are API keys, and whatever would lead it to the user's own files.
var inherited = []string{
	"LANG", "LC_ALL", "TZ",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
}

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

func (w *Workspace) environment(program string) []string {
	// A proxy would otherwise capture the MCP endpoint, token and all.
	direct := slices.DeleteFunc([]string{os.Getenv("NO_PROXY"), os.Getenv("no_proxy"), "127.0.0.1"},
		func(hosts string) bool { return hosts == "" })
	noProxy := strings.Join(slices.Compact(direct), ",")
	path := "/usr/bin:/bin"
	if isNodeScript(program) {
		path = strings.Join(append([]string{filepath.Dir(program)}, SearchPath()...), ":")
	}
	env := []string{
		"GROK_HOME=" + string(w.cli.Home), "HOME=" + w.emptyHome(), "TMPDIR=" + w.emptyHome(), "PATH=" + path,
		"NO_PROXY=" + noProxy, "no_proxy=" + noProxy,
		"GIT_CEILING_DIRECTORIES=" + w.dir,
	}
	env = append(env, pinned...)
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
