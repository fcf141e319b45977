package clients

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// providerSwitches each send Claude Code's requests elsewhere. They are off even where
// nothing sets them, since its settings can change while it runs.
var providerSwitches = []string{
	"ANTHROPIC_UNIX_SOCKET", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_BEDROCK",
	"CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX",
}

// hostSwitch makes Claude Code take no address or provider from any file, ours included.
const hostSwitch = "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"

// featureSwitches are named as providers are, and are known to choose none.
var featureSwitches = []string{"CLAUDE_CODE_USE_COWORK_PLUGINS", "CLAUDE_CODE_USE_NATIVE_FILE_SEARCH", "CLAUDE_CODE_USE_POWERSHELL_TOOL"}

// isProviderSwitch goes by the family's name, so that it holds for a later release.
func isProviderSwitch(name string) bool {
	return slices.Contains(providerSwitches, name) || strings.HasPrefix(name, "CLAUDE_CODE_USE_") && !slices.Contains(featureSwitches, name)
}

func (r Request) claudeAddress() string { return strings.TrimSuffix(r.Endpoint, "/v1") }

// claudeUserFiles and claudeProjectFiles can each set variables. A file that cannot be
// understood is left out, as it is by Claude Code.
func claudeUserFiles(ctx context.Context) []source {
	state := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome("")), ".claude.json")
	sources, _ := readSources(ctx, state, filepath.Join(claudeFolder(), "settings.json"))
	return sources
}

func claudeProjectFiles(ctx context.Context) []source {
	sources, _ := readSources(ctx, inFoldersDownTo(".", ".claude/settings.json", ".claude/settings.local.json")...)
	return sources
}

// claudeRoute is the variables that lead to the gateway and nowhere else. Given is the
// user's own --settings.
func claudeRoute(ctx context.Context, r Request, given object) map[string]string {
	users := append(claudeUserFiles(ctx), source{object: given})
	var exempt []string
	for _, s := range users {
		exempt = append(exempt, s.section("env").text("NO_PROXY"), s.section("env").text("no_proxy"))
	}
	env := r.direct(exempt...)
	env["ANTHROPIC_BASE_URL"], env["ANTHROPIC_AUTH_TOKEN"] = r.claudeAddress(), r.Token
	for _, name := range slices.Concat(providerSwitches, variableNames(slices.Concat(users, claudeProjectFiles(ctx)))) {
		if isProviderSwitch(name) {
			env[name] = ""
		}
	}
	return env
}

// variableNames are those of the environment, and those that some settings add to it.
func variableNames(sources []source) (names []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	for _, s := range sources {
		names = append(names, s.section("env").names()...)
	}
	return names
}

// usesClaudeService reports whether a command works through the background service.
func usesClaudeService(args []string) bool {
	manages := len(args) > 0 && slices.Contains([]string{"agents", "attach", "logs", "respawn", "rm", "stop", "kill"}, args[0])
	return manages || hasOption(args, "--bg") || hasOption(args, "--background")
}

// checkClaudeStaysHere refuses a command that hands the work to something which outlives
// the launch, or never gets its settings.
func checkClaudeStaysHere(args []string) error {
	if hasOption(args, "--tmux") {
		return errors.New("--tmux could leave every new tmux window on Grok; start tmux yourself, and run the command in it")
	}
	for _, option := range []string{"--cloud", "--environment", "--desktop"} {
		if hasOption(args, option) {
			return fmt.Errorf("%s runs the chat away from Grok, so nothing was started; use plain claude for it", option)
		}
	}
	if len(args) > 0 && args[0] == "ultrareview" {
		return errors.New("ultrareview runs on Anthropic's servers, so nothing was started; use plain claude for it")
	}
	return nil
}

// checkClaudeManaged refuses a launch that an administrator's settings would lead elsewhere.
func checkClaudeManaged(ctx context.Context, r Request, folder string, given object) error {
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "[^.]*.json")) // the pattern is valid
	paths := slices.Concat([]string{filepath.Join(folder, "managed-settings.json")}, dropIns, managedProfiles("com.anthropic.claudecode"))
	managed, err := readSources(ctx, paths...)
	if err != nil {
		return err
	}
	lastToSet := map[string]source{}
	for _, s := range managed {
		for _, name := range s.section("env").names() {
			lastToSet[name] = s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lastToSet)) {
		value, leadsAway := lastToSet[name].section("env").text(name), false
		switch {
		case isProviderSwitch(name):
			leadsAway = isOn(value)
		case name == "ANTHROPIC_BASE_URL":
			leadsAway = strings.TrimSuffix(value, "/") != r.claudeAddress()
		case name == "ANTHROPIC_AUTH_TOKEN":
			leadsAway = value != r.Token
		case strings.EqualFold(name, "NO_PROXY"):
			everywhere := slices.Concat(managed, claudeUserFiles(ctx), claudeProjectFiles(ctx), []source{{object: given}})
			leadsAway = !exempts(value, r.host()) && slices.ContainsFunc(variableNames(everywhere), namesProxy)
		}
		if leadsAway {
			return overruled(lastToSet[name], name)
		}
	}
	return nil
}

func exempts(noProxy, host string) bool {
	return noProxy == "*" || slices.Contains(strings.Fields(strings.ReplaceAll(noProxy, ",", " ")), host)
}

func namesProxy(variable string) bool {
	return slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, strings.ToUpper(variable))
}

// checkClaudeTakes asks Claude Code whether it accepts a file of settings. For one value
// of the wrong kind it drops the whole file in silence, and the route with it. The file
// turns off the provider that is switched on here, so the answer shows which happened.
func checkClaudeTakes(ctx context.Context, program, path string) error {
	out, _, _ := ask(ctx, program, Launch{ // its exit status says only whether it is signed in
		Args: []string{"--settings", path, "auth", "status"},
		Env:  map[string]string{"CLAUDE_CODE_USE_FOUNDRY": "1", hostSwitch: ""},
	})
	status, _ := parseObject([]byte(out))
	if provider := status.text("apiProvider"); provider != "" && provider != "firstParty" {
		return errors.New("something in your --settings is not valid, so Claude Code would ignore them and the gateway's too; " +
			"`claude --settings YOURS doctor` names it")
	}
	return ctx.Err()
}
