package clients

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"gateway/engine/turn"
)

// Qwen is Alibaba's Qwen Code.
var Qwen = Client{Name: "Qwen Code", Program: "qwen", Package: "@qwen-code/qwen-code", Prepare: prepareQwen}

const (
	qwenSystemVariable   = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
	qwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
	qwenTokenVariable    = "GROK_GATEWAY_TOKEN"
	// qwenProtocol is Qwen Code's name for Chat Completions, which may stand before a model's name.
	qwenProtocol = "openai"
)

var qwenSwitches = map[string]string{
	"QWEN_DISABLE_AUTO_TITLE": "1", "QWEN_CODE_EMIT_TOOL_USE_SUMMARIES": "0",
	// Longer than the gateway lets a model stay silent.
	"QWEN_STREAM_IDLE_TIMEOUT_MS": "1500000",
	// A .env file could turn on bare mode, which reads no settings.
	"QWEN_CODE_SIMPLE": "0",
}

func qwenFolder() string {
	folder := cmp.Or(os.Getenv("QWEN_HOME"), "~/.qwen")
	if rest, ok := strings.CutPrefix(folder, "~/"); ok {
		return inHome(rest)
	}
	return folder
}

// prepareQwen puts the gateway in the system settings, which outrank all others. Our file
// takes the place of an administrator's, and so starts as a copy of it.
func prepareQwen(ctx context.Context, r Request) (Launch, error) {
	systemPath := cmp.Or(os.Getenv(qwenSystemVariable), filepath.Join(managedFolder("qwen-code", "QwenCode"), "settings.json"))
	defaultsPath := cmp.Or(os.Getenv(qwenDefaultsVariable), filepath.Join(filepath.Dir(systemPath), "system-defaults.json"))
	userPaths := []string{filepath.Join(qwenFolder(), "settings.json"), ".qwen/settings.json"}
	system, err := readQwenSystem(ctx, r, systemPath)
	if err != nil {
		return Launch{}, err
	}
	sources, _ := readSources(ctx, defaultsPath, userPaths[0], userPaths[1]) // Qwen Code takes nothing from a broken file either
	sources = append(sources, system)
	if err := checkQwenStaysHere(r.Args, sources); err != nil {
		return Launch{}, err
	}
	chosen, args, err := qwenArguments(r, system.textAt("model.name"))
	if err != nil {
		return Launch{}, err
	}
	pinned, err := qwenPinnedModels(r.Models)
	if err != nil {
		return Launch{}, err
	}
	var exempt []string
	for _, s := range sources {
		exempt = append(exempt, s.textAt("env.NO_PROXY"), s.textAt("env.no_proxy"))
	}
	env := r.direct(exempt...)
	maps.Copy(env, qwenSwitches)
	env[qwenTokenVariable], env[qwenDefaultsVariable] = r.Token, defaultsPath
	env[qwenSystemVariable], err = installQwenSettings(r, system, newQwenSettings(r, chosen, pinned, sources))
	return Launch{Args: args, Env: env, Tend: watchQwenPicks(r, userPaths)}, err
}

// qwenArguments has each option that names a model name one of Grok's, and returns the chat's.
func qwenArguments(r Request, preset string) (chosen turn.Model, args []string, err error) {
	chosen, args = modelNamed(r.Models, preset), r.Args
	if chosen.Name == "" {
		chosen = r.Models[0]
	}
	for _, option := range []string{"-m", "--model", "--advisor"} {
		args, err = rewriteOption(args, option, func(name string) (string, error) {
			if name == "off" {
				return name, nil
			}
			name, err := r.modelFor(qwenModelName(name))
			if option != "--advisor" {
				chosen = modelNamed(r.Models, name)
			}
			return name, err
		})
		if err != nil {
			break
		}
	}
	return chosen, args, err
}

// qwenModelName takes our protocol from the front of a name, and the address that a pick may add from its end.
func qwenModelName(selector string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(selector, qwenProtocol+":"), "\x00")
	return name
}
