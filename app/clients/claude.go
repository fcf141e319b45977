package clients

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"gateway/engine/client/claude"
	"gateway/engine/turn"
)

// Claude is Anthropic's Claude Code.
var Claude = Client{
	Dialect: claude.Dialect, Program: "claude", Shortcut: true, Package: "@anthropic-ai/claude-code", Prepare: prepareClaude,
	Caveat: "Auto mode is off, because it needs Anthropic's servers. WebSearch works only if you turn on the gateway's web search.",
	Resume: resumeClaude, folders: []string{inHome(".claude/local")},
}

// claudeSwitches are the same for every model.
var claudeSwitches = map[string]string{
	// The user's own key is not for the gateway.
	"ANTHROPIC_API_KEY": "",
	// A sub-agent then runs on its parent's model.
	"CLAUDE_CODE_SUBAGENT_MODEL": "",
	// A name that ends in [1m] would outrank the model's true window.
	"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1",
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
	Model string `json:"model"`
	// An agent, command or skill that names any other model runs on the chat's.
	Available []string          `json:"availableModels"`
	Env       map[string]string `json:"env"`
	// Auto mode has Anthropic's servers judge each command, and nothing here can.
	AutoMode    string `json:"disableAutoMode"`
	Permissions struct {
		Deny []string `json:"deny"`
	} `json:"permissions"`
	Picker struct {
		Replace bool        `json:"replaceBuiltInOptions"`
		Rows    []pickerRow `json:"options"`
	} `json:"modelPicker"`
	StatusLine statusLine `json:"statusLine,omitzero"`
}

type statusLine struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

type pickerRow struct {
	Model string `json:"model"`
	Label string `json:"label,omitzero"`
}

func claudeFolder() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude")) }

// prepareClaude gives the variables twice: a file in --settings outranks the user's other
// settings, and the environment holds from before it is read.
func prepareClaude(ctx context.Context, r Request) (Launch, error) {
	if err := checkClaudeStaysHere(r.Args); err != nil {
		return Launch{}, err
	}
	run := newClaudeRun(r)
	settings, args, err := takeSettings(r.Args, run.settingsPath())
	if err != nil {
		return Launch{}, err
	}
	model, args, err := claudeModel(r.Models, settings, args)
	if err != nil {
		return Launch{}, err
	}
	ours := newClaudeSettings(r, model, claudeRoute(ctx, r, settings))
	users := slices.Concat(claudeUserFiles(ctx), claudeProjectFiles(ctx), []source{{object: settings}})
	if !slices.ContainsFunc(users, func(s source) bool { return s.has("statusLine") }) {
		ours.StatusLine = statusLine{"command", r.StatusCommand}
	}
	// Claude Code's background service keeps the environment that starts it, for plain claude
	// too. So a launch has either our environment or that service, never both.
	launch := Launch{Args: args, Env: map[string]string{hostSwitch: ""}, Tend: run.tend}
	inBackground := usesClaudeService(r.Args)
	if !inBackground {
		ours.Env["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"
		launch.Env = ours.Env
	}
	if err := checkClaudeManaged(ctx, r, managedFolder("claude-code", "ClaudeCode"), settings); err != nil {
		return Launch{}, err
	}
	settings.remove("availableModels", "modelPicker", "modelOverrides")
	if err := settings.merge(objectOf(ours)); err != nil {
		return Launch{}, fmt.Errorf("in your --settings, %w", err)
	}
	err = run.begin(ctx, settings.compact())
	if err == nil && (inBackground || hasOption(r.Args, "--settings")) {
		err = checkClaudeTakes(ctx, r.Program, run.settingsPath())
	}
	if err != nil {
		run.clear()
	}
	return launch, err
}

// claudeModel picks the model to start on: the one of Grok's that the user's command
// names, or else the first. Claude Code would run a misspelt one on another.
func claudeModel(models []turn.Model, settings object, args []string) (turn.Model, []string, error) {
	chosen := models[0]
	choose := func(name string) (string, error) {
		model, err := findModel(models, name)
		if model.Name != "" { // another provider's stands for the chosen one
			chosen, name = model, model.Name
		}
		return name, err
	}
	for _, name := range []string{settings.text("model"), os.Getenv("ANTHROPIC_MODEL"), settings.section("env").text("ANTHROPIC_MODEL")} {
		if _, err := choose(name); err != nil {
			return chosen, nil, err
		}
	}
	args, err := rewriteOption(args, "--model", func(name string) (string, error) {
		if strings.Contains(name, "/grok") && modelNamed(models, name).Name == "" { // as of an account that was removed
			return "", errNoModel(name)
		}
		return choose(name)
	})
	return chosen, args, err
}

func newClaudeSettings(r Request, model turn.Model, env map[string]string) claudeSettings {
	maps.Copy(env, claudeSwitches)
	for _, name := range claudeModels {
		env[name] = model.Name
	}
	env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = strconv.Itoa(model.ContextWindow)

	settings := claudeSettings{Model: model.Name, Env: env, AutoMode: "disable"}
	if !model.WebSearch {
		settings.Permissions.Deny = []string{"WebSearch"}
	}
	settings.Picker.Replace = true
	for _, m := range r.Models {
		settings.Available = append(settings.Available, m.Name)
		settings.Picker.Rows = append(settings.Picker.Rows, pickerRow{m.Name, m.DisplayName})
	}
	return settings
}
