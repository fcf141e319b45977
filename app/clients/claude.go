package clients

import (
	"encoding/json/v2"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"gateway/engine/control"
	"gateway/engine/plumbing/private"
)

// Claude is Anthropic's Claude Code.
var Claude = Client{Name: "Claude Code", Program: "claude", Package: "@anthropic-ai/claude-code", folder: ".claude/local", prepare: prepareClaude}

// claudeSwitches are the same for every model.
var claudeSwitches = map[string]string{
	// Any of these would send its requests elsewhere, or with another key.
	"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_USE_BEDROCK": "", "CLAUDE_CODE_USE_VERTEX": "", "CLAUDE_CODE_USE_FOUNDRY": "",
	// A sub-agent then runs on its parent's model.
	"CLAUDE_CODE_SUBAGENT_MODEL": "",
	// It then says what each request is for.
	"CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",
	// These would spend allowance that nobody asked for.
	"CLAUDE_CODE_ENABLE_AWAY_SUMMARY": "0", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
	"CLAUDE_CODE_DISABLE_AGENT_PROGRESS_SUMMARIES": "1", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
	"CLAUDE_CODE_MAX_RETRIES": "4",
	// The gateway describes rare tools briefly, which keeps the list and the cache as they are.
	"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
	// Longer than the gateway lets a model stay silent.
	"CLAUDE_STREAM_IDLE_TIMEOUT_MS": "1500000",
}

// claudeModels are the variables that name a model, for the chat or for an alias.
var claudeModels = []string{
	"ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL",
	"ANTHROPIC_DEFAULT_FABLE_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
}

type claudeSettings struct {
	Model string            `json:"model"`
	Env   map[string]string `json:"env"`
	// Auto mode has Anthropic's servers judge each command, and nothing here can.
	AutoMode    string `json:"disableAutoMode"`
	Permissions struct {
		Deny []string `json:"deny"`
	} `json:"permissions"`
}

// prepareClaude gives the variables twice: the file outranks the user's own settings,
// and the environment holds from before it is read.
func prepareClaude(c control.Connection, dir string) (Launch, error) {
	model, env := c.Models[0], direct(c.Endpoint)
	maps.Copy(env, claudeSwitches)
	for _, name := range claudeModels {
		env[name] = model.Name
	}
	env["ANTHROPIC_BASE_URL"], env["ANTHROPIC_AUTH_TOKEN"] = strings.TrimSuffix(c.Endpoint, "/v1"), c.Token
	env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = strconv.Itoa(model.ContextWindow)

	settings := claudeSettings{Model: model.Name, Env: env, AutoMode: "disable"}
	settings.Permissions.Deny = []string{"WebSearch"} // only Anthropic's servers can run it
	path := filepath.Join(dir, "claude-settings.json")
	data, err := json.Marshal(settings, json.Deterministic(true))
	if err == nil {
		err = private.WriteFile(path, data)
	}
	return Launch{Args: []string{"--settings", path}, Env: env}, err
}
