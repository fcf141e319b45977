package clients

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

var opencodeFiles = []string{"opencode.json", "opencode.jsonc"}

func opencodeFilesIn(folder string) []string {
	return []string{filepath.Join(folder, opencodeFiles[0]), filepath.Join(folder, opencodeFiles[1])}
}

func opencodeManagedFolder() string { return managedFolder("opencode", "opencode") }

// checkOpencodeManaged refuses a launch that an administrator's settings would lead elsewhere.
func checkOpencodeManaged(ctx context.Context, folder string) error {
	managed, err := readSources(ctx, slices.Concat(opencodeFilesIn(folder), managedProfiles("ai.opencode.managed"))...)
	for _, s := range managed {
		model := cmp.Or(s.text("model"), s.section("model").text("providerID")+"/")
		switch key, allowed := providerRule(s.object); {
		case key != "" && !allowed:
			return overruled(s, key)
		case s.has("model") && !strings.HasPrefix(model, opencodeProvider+"/"):
			return overruled(s, "model")
		case s.section("provider").has(opencodeProvider) || s.section("providers").has(opencodeProvider):
			return overruled(s, "the provider "+opencodeProvider)
		}
	}
	return err
}

// checkOpencodePolicies refuses a launch where a rule of the user's bars our provider. In
// opencode 2 the first file to have such a rule decides, and ours is read last.
func checkOpencodePolicies(ctx context.Context, args []string, content object) error {
	global := cmp.Or(os.Getenv("OPENCODE_CONFIG_DIR"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "opencode"))
	project := "."
	if len(args) > 0 && fileExists(args[0]+"/.") {
		project = args[0]
	}
	paths := slices.Concat(opencodeFilesIn(opencodeManagedFolder()), opencodeFilesIn(global), []string{os.Getenv("OPENCODE_CONFIG")},
		inFoldersDownTo(project, opencodeFiles...), inFoldersDownTo(project, opencodeFilesIn(".opencode")...))
	sources, _ := readSources(ctx, paths...) // opencode passes over a broken file too
	for _, s := range append(sources, source{content, configVariable}) {
		switch key, allowed := providerRule(s.object); {
		case allowed:
			return nil
		case key != "":
			return fmt.Errorf("%s in %s bars the provider %s, and opencode 2 lets no launcher overrule that; allow it there", key, s.name, opencodeProvider)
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

func matchesProvider(pattern string) bool {
	matched, _ := filepath.Match(pattern, opencodeProvider) // a broken pattern matches nothing
	return matched
}
