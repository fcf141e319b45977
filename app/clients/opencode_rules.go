package clients

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gateway/engine/plumbing/private"
)

var opencodeFiles = []string{"opencode.json", "opencode.jsonc"}

func opencodeFilesIn(folder string) []string {
	return []string{filepath.Join(folder, opencodeFiles[0]), filepath.Join(folder, opencodeFiles[1])}
}

func opencodeProject(args []string) string {
	if len(args) > 0 && isFolder(args[0]) {
		return args[0]
	}
	return "."
}

func isFolder(path string) bool { return fileExists(path + "/.") }

// placeholder matches strings and comments too, so that what they hold is passed over.
var placeholder = regexp.MustCompile(`"(?:\\.|[^"\\])*"|//.*|(?s:/\*.*?\*/)|\{(env|file):((?:\{env:[^}]+\}|[^}])+)\}`)

// expandPlaceholders fills in each {env:NAME} and {file:PATH} that stands outside a string, and
// so is no JSON. Those in strings, which is where secrets go, are left to opencode.
func expandPlaceholders(data []byte, folder string) []byte {
	return placeholder.ReplaceAllFunc(data, func(match []byte) []byte {
		switch parts := placeholder.FindSubmatch(match); string(parts[1]) {
		case "env":
			return []byte(os.Getenv(string(parts[2])))
		case "file":
			path := string(expandPlaceholders(parts[2], folder))
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = inHome(rest)
			} else if !filepath.IsAbs(path) {
				path = filepath.Join(folder, path)
			}
			content, _ := private.ReadFile(path) // the gap is reported as broken JSON
			return content
		default:
			return match
		}
	})
}

func opencodeManagedFolder() string { return managedFolder("opencode", "opencode") }

// checkOpencodeManaged refuses a launch that an administrator's settings would lead elsewhere.
func checkOpencodeManaged(ctx context.Context, folder string) error {
	managed, err := readExpanded(ctx, expandPlaceholders, slices.Concat(opencodeFilesIn(folder), managedProfiles("ai.opencode.managed"))...)
	for _, s := range managed {
		model := cmp.Or(s.text("model"), s.section("model").text("providerID")+"/")
		switch key, allowed := providerRule(s.object); {
		case key != "" && !allowed:
			return overruled(s, key)
		case s.has("model") && !strings.HasPrefix(model, opencodeProvider+"/"):
			return overruled(s, "model")
		case s.section("provider").has(opencodeProvider) || s.section("providers").has(opencodeProvider):
			return overruled(s, "the provider "+opencodeProvider)
		case dropsPlugin(s.object):
			return overruled(s, "a list of plugins that removes "+opencodeProvider)
		}
	}
	return err
}

// checkOpencodePolicies refuses a launch where a rule of the user's forbids our provider. In
// opencode 2 the first file to have such a rule decides, and ours is read last.
func checkOpencodePolicies(ctx context.Context, args []string, content object) error {
	global := cmp.Or(os.Getenv("OPENCODE_CONFIG_DIR"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "opencode"))
	project := opencodeProject(args)
	paths := slices.Concat(opencodeFilesIn(opencodeManagedFolder()), opencodeFilesIn(global), []string{os.Getenv("OPENCODE_CONFIG")},
		inFoldersDownTo(project, opencodeFiles...), inFoldersDownTo(project, opencodeFilesIn(".opencode")...))
	sources, _ := readExpanded(ctx, expandPlaceholders, paths...) // opencode passes over a broken file too
	for _, s := range append(sources, source{content, configVariable}) {
		switch key, allowed := providerRule(s.object); {
		case allowed:
			return nil
		case key != "":
			return fmt.Errorf("%s in %s forbids the provider %s, and opencode 2 lets no launcher overrule that; allow it there", key, s.name, opencodeProvider)
		}
	}
	return nil
}

// providerRule finds the key that decides whether our provider may be used, if one does.
func providerRule(config object) (key string, allowed bool) {
	isOurs := func(name hujson.Value) bool { return matchesProvider(textOf(name)) }
	if config.has("enabled_providers") {
		key, allowed = "enabled_providers", slices.ContainsFunc(config.list("enabled_providers"), isOurs)
	}
	if slices.ContainsFunc(config.list("disabled_providers"), isOurs) {
		key, allowed = "disabled_providers", false
	}
	for _, value := range slices.Concat(config.section("experimental").list("policies"), config.list("policies")) {
		if policy := asObject(value); policy.text("action") == "provider.use" && matchesProvider(policy.text("resource")) {
			key, allowed = "policies", policy.text("effect") == "allow"
		}
	}
	return key, allowed
}

// dropsPlugin finds an entry "-PATTERN" that turns off our plugin, which has the provider's name.
func dropsPlugin(config object) bool {
	return slices.ContainsFunc(slices.Concat(config.list("plugin"), config.list("plugins")), func(entry hujson.Value) bool {
		pattern, removes := strings.CutPrefix(textOf(entry), "-")
		return removes && matchesProvider(pattern)
	})
}

func matchesProvider(pattern string) bool {
	matched, _ := filepath.Match(pattern, opencodeProvider) // a broken pattern matches nothing
	return matched
}
