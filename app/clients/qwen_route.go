package clients

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// readQwenSystem returns an administrator's settings, unless they choose another provider.
func readQwenSystem(ctx context.Context, r Request, path string) (source, error) {
	found, err := readSources(ctx, path)
	if len(found) == 0 {
		return source{newObject(), path}, err
	}
	system := found[0]
	for _, key := range []string{"security.auth.enforcedType", "security.auth.selectedType"} {
		if value := system.textAt(key); value != "" && value != qwenProtocol {
			return system, overruled(system, key)
		}
	}
	if address := system.textAt("security.auth.baseUrl"); address != "" && address != r.Endpoint {
		return system, overruled(system, "security.auth.baseUrl")
	}
	if name := system.textAt("model.name"); name != "" && modelNamed(r.Models, name).Name == "" {
		return system, overruled(system, "model.name")
	}
	providers := system.section("modelProviders")
	for _, name := range providers.names() {
		if slices.ContainsFunc(providers.list(name), func(m hujson.Value) bool { return asObject(m).text("baseUrl") != r.Endpoint }) {
			return system, overruled(system, "modelProviders")
		}
	}
	return system, nil
}

// qwenElsewhere matches the options that choose a provider or skip the settings, in both of their
// spellings. It also matches -m or -s run together with other letters, where it would go unchecked.
var qwenElsewhere = regexp.MustCompile(`(?i)^--(bare|auth-?type|openai-?base-?url|openai-?api-?key|fallback-?model|m|s)(=|$)|^-([a-z]+[ms]|[ms][^=])`)

// checkQwenStaysHere refuses a command that would not get our settings, or would overrule them.
func checkQwenStaysHere(args []string, sources []source) error {
	var reason string
	switch i := slices.IndexFunc(options(args), qwenElsewhere.MatchString); {
	case i >= 0:
		reason, _, _ = strings.Cut(args[i], "=")
	case len(args) > 0 && (args[0] == "attach" || args[0] == "batch"):
		reason = args[0]
	case isOn(os.Getenv("QWEN_CODE_SIMPLE")):
		reason = "QWEN_CODE_SIMPLE"
	case slices.ContainsFunc(qwenSandboxes(args, sources), isContainer):
		return errors.New("a sandbox in a container reaches neither the gateway nor its settings, so nothing was started; " +
			"turn it off with QWEN_SANDBOX=false, or use plain qwen")
	default:
		return nil
	}
	return fmt.Errorf("%s could take the chat away from Grok, so nothing was started; leave it out, or use plain qwen", reason)
}

var sandboxLine = regexp.MustCompile(`(?m)^\s*(?:export\s+)?QWEN_SANDBOX\s*=\s*["']?([\w-]*)`)

// qwenSandboxes are the values that may choose the sandbox. The variable outranks the rest.
func qwenSandboxes(args []string, sources []source) (values []string) {
	if value := os.Getenv("QWEN_SANDBOX"); value != "" {
		return []string{value}
	}
	for i, arg := range options(args) {
		switch name, value, joined := strings.Cut(arg, "="); {
		case name != "-s" && name != "--sandbox":
		case joined:
			values = append(values, value)
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			values = append(values, args[i+1])
		default:
			values = append(values, "true")
		}
	}
	for _, s := range sources {
		values = append(values, s.textAt("tools.sandbox"), s.textAt("env.QWEN_SANDBOX"))
	}
	for _, path := range append(inFoldersDownTo(".", ".env", ".qwen/.env"), inHome(".env"), filepath.Join(qwenFolder(), ".env")) {
		content, _ := private.ReadFile(path)
		if line := sandboxLine.FindSubmatch(content); line != nil {
			values = append(values, string(line[1]))
		}
	}
	return values
}

// isContainer allows for macOS, where the default sandbox is the system's own.
func isContainer(sandbox string) bool {
	return sandbox == "docker" || sandbox == "podman" || runtime.GOOS != "darwin" && isOn(sandbox)
}

var (
	frontMatter = regexp.MustCompile(`(?s)^\x{feff}?\s*---(.*?)\n---`)
	modelLine   = regexp.MustCompile(`(?m)^\s*model\s*:[ \t]*["']?([^\s"']+)`)
	// otherProtocol matches a model's name that takes its address and key from the user's variables or sign-in.
	otherProtocol = regexp.MustCompile(`^(openai-responses|anthropic|gemini|vertex-ai|qwen-[a-z]+):`)
)

// qwenPinnedModels lists what agents and skills name in place of a model of the gateway's.
func qwenPinnedModels(models []turn.Model) (names []string, err error) {
	for _, path := range qwenAgentFiles() {
		content, _ := private.ReadFile(path)
		line := modelLine.FindSubmatch(frontMatter.Find(content))
		if line == nil {
			continue
		}
		switch name := qwenModelName(string(line[1])); {
		case otherProtocol.MatchString(name):
			return nil, fmt.Errorf("%s names the model %s, which Qwen Code would run away from Grok, so nothing was started; "+
				"take off the part before the colon", path, name)
		case name != "inherit" && name != "fast" && modelNamed(models, name).Name != name && !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	return names, nil
}

func qwenAgentFiles() (paths []string) {
	for _, folder := range []string{qwenFolder(), ".qwen"} {
		for _, pattern := range []string{"agents/*.md", "skills/*/SKILL.md", "extensions/*/agents/*.md", "extensions/*/skills/*/SKILL.md"} {
			found, _ := fs.Glob(os.DirFS(folder), pattern) // the pattern is valid
			for _, name := range found {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}
