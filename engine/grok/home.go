package grok

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gateway/engine/grok/toolhost"
	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

// Home is a folder that serves as GROK_HOME for one account. Several gateways
// may share one.
type Home string

// Own returns a path in the part of the home that the CLI knows nothing of.
func (h Home) Own(names ...string) string {
	return filepath.Join(append([]string{string(h), "gateway"}, names...)...)
}

func (h Home) lockPath() string   { return h.Own("lock") }
func (h Home) configPath() string { return filepath.Join(string(h), "config.toml") }

// CredentialPath is the file in which the CLI keeps its sign-in.
func (h Home) CredentialPath() string { return filepath.Join(string(h), "auth.json") }

// SignedIn reports whether there is a credential. The gateway never reads it.
func (h Home) SignedIn() bool {
	_, err := os.Stat(h.CredentialPath())
	return err == nil
}

// SignedOut is the failure for a missing or rejected credential.
func (h Home) SignedOut() *turn.Failure {
	return turn.Failf(turn.SignedOut,
		"Grok is signed out in the gateway's home (%s), so run `gateway login` or choose Reconnect in the menu.", h)
}

func (h Home) lock(ctx context.Context) (unlock func(), err error) {
	for _, dir := range []string{string(h), h.Own()} {
		if err := private.MakeDir(dir); err != nil {
			return nil, err
		}
	}
	return private.Lock(ctx, h.lockPath())
}

// mcpURLVariable carries each process's own endpoint into the shared settings.
const mcpURLVariable = "GW_MCP_URL"

type setting struct {
	key   string
	value tomledit.Value
}

const off tomledit.Value = "false"

// managed are the keys of config.toml that the gateway decides. Everything
// else in that file is left as it is.
var managed = []setting{
	{"cli.auto_update", off},
	// A model's agent_type would otherwise replace our profile.
	{"agent.name", `"gateway"`},

	// No model calls but the ones we ask for, and no edits to the history.
	{"features.turn_summary", off},
	{"features.title_refresh", off},
	{"features.session_recap", off},
	{"features.auto_wake", off},
	{"features.two_pass_compaction", off},
	{"features.turn_transient_retry", off},
	{"models.max_retries", "0"},
	{"session.auto_compact_threshold_percent", "255"},
	{"compaction.pruning.enabled", off},
	{"mcp.max_output_bytes", "67108864"},

	// The title call has no switch, so it goes to a model on port 0, where
	// nothing can listen. The dummy key keeps the real token out of that call,
	// and preferred_method keeps the dummy key from passing for a sign-in.
	{"models.session_summary", `"no-title"`},
	{"model.no-title.model", `"no-title"`},
	{"model.no-title.base_url", `"http://127.0.0.1:0/"`},
	{"model.no-title.api_key", `"none"`},
	{"model.no-title.context_window", "100000"},
	{"model.no-title.hidden", "true"},
	{"auth.preferred_method", `"oidc"`},

	// Nothing is sent home or remembered.
	{"features.telemetry", off},
	{"features.feedback", off},
	{"features.session_search", off},
	{"features.codebase_indexing", off},
	{"features.managed_config", off},
	{"telemetry.trace_upload", off},
	{"telemetry.mixpanel_enabled", off},
	{"memory.enabled", off},

	// No tools but ours. A bare "Read" would block search_tool as well.
	{"features.backend_tools", off},
	{"subagents.enabled", off},
	{"workflows.enabled", off},
	{"managed_mcps.enabled", off},
	{"session.load_envrc", off},
	{"permission.deny", `["Read(**)", "Bash", "Edit", "WebFetch"]`},
	{"mcp_servers." + toolhost.ServerName + ".url", `"${` + mcpURLVariable + `}"`},
}

// exclusive are the tables that may hold one key alone.
var exclusive = map[string]string{
	"permission":                         "deny",
	"mcp_servers":                        toolhost.ServerName,
	"mcp_servers." + toolhost.ServerName: "url",
}

func manage(doc *tomledit.Document) {
	for table, allowed := range exclusive {
		for _, name := range doc.Children(tomledit.Dotted(table)) {
			if name != allowed {
				doc.Delete(append(tomledit.Dotted(table), name))
			}
		}
	}
	for _, s := range managed {
		doc.Set(tomledit.Dotted(s.key), s.value)
	}
	for _, product := range []string{"claude", "cursor"} {
		for _, feature := range []string{"skills", "rules", "agents", "mcps", "hooks", "sessions"} {
			doc.Set(tomledit.Key{"compat", product, feature}, off)
		}
	}
}

// editConfig changes config.toml under the home's lock, which the caller holds.
func (h Home) editConfig(edit func(*tomledit.Document)) error {
	before, err := private.ReadFile(h.configPath())
	if err != nil {
		return err
	}
	doc, err := tomledit.Parse(before)
	var after []byte
	if err == nil {
		edit(doc)
		after, err = doc.Bytes()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", h.configPath(), err)
	}
	if bytes.Equal(before, after) {
		return nil
	}
	return private.WriteFile(h.configPath(), after)
}

// unusable reports a fault in the home, whose errors hold only paths.
func (h Home) unusable(err error) *turn.Failure {
	return turn.Failf(turn.CLIFailed, "The gateway cannot prepare its Grok home (%v), so mend that and try again.", err)
}
