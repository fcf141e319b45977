package grok

import (
	"gateway/engine/grok/toolhost"
	"gateway/engine/plumbing/tomledit"
)

// mcpURLVariable carries each process's own endpoint into the shared settings.
const mcpURLVariable = "GW_MCP_URL"

type setting struct {
	key   string
	value tomledit.Value
}

const off tomledit.Value = "false"

// managed are the keys of config.toml that the gateway decides. Everything
// else in that file is left as it is. xAI's servers can switch on most of
// what a user leaves unset, so even what is off by default is named here.
var managed = []setting{
	{"cli.auto_update", off},
	// A model's agent_type would otherwise replace our profile.
	{"agent.name", `"gateway"`},
	// A campaign is a patch from xAI that overrides this file, and -m as well.
	{"features.campaigns", off},

	// No model calls but the ones we ask for, and no edits to the history.
	{"features.turn_summary", off},
	{"features.title_refresh", off},
	{"features.session_recap", off},
	{"features.auto_wake", off},
	{"features.two_pass_compaction", off},
	{"features.turn_transient_retry", off},
	{"doom_loop_recovery.enabled", off},
	{"long_reasoning_reminder.enabled", off},
	{"goal.enabled", off},
	{"auto_mode.enabled", off},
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
	{"features.feedback_trace_card", off},
	{"cli.session_registry", off},
	{"relay.enabled", off},
	{"memory.enabled", off},
	{"memory_v2.enabled", off},

	// No tools but ours. A bare "Read" would block search_tool as well.
	{"features.backend_tools", off},
	{"features.active_agent_messages", off},
	{"features.ask_user_question", off},
	{"features.image_gen", off},
	{"features.video_gen", off},
	{"features.lsp_tools", off},
	{"features.web_fetch", off},
	{"features.write_file", off},
	{"subagents.enabled", off},
	{"workflows.enabled", off},
	{"managed_mcps.enabled", off},
	{"managed_mcps.gateway_tools_enabled", off},
	{"session.load_envrc", off},
	{"ui.permission_mode", `"ask"`},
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
