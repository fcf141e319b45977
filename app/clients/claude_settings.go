package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// takeSettings merges the user's --settings, and has the arguments name the file at path
// instead. Claude Code would read only the last of several.
func takeSettings(args []string, path string) (object, []string, error) {
	merged := newObject()
	if !hasOption(args, "--settings") {
		return merged, append([]string{"--settings", path}, args...), nil
	}
	args, err := rewriteOption(args, "--settings", func(value string) (_ string, err error) {
		data, name, folder := []byte(value), "the text", ""
		if !strings.Contains(value, "{") || fileExists(value) {
			name, folder = filepath.Clean(value), filepath.Dir(value)
			if data, err = os.ReadFile(value); err != nil { // it may be a pipe
				return "", fmt.Errorf("--settings takes JSON or a file: %w", err)
			}
		}
		settings, err := parseObject(data)
		if folder != "" {
			anchorPaths(settings, folder)
		}
		if err == nil {
			err = merged.merge(settings)
		}
		if err != nil {
			return "", fmt.Errorf("%s in --settings cannot be used: %w", name, err)
		}
		return path, nil
	})
	return merged, args, err
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A path with one leading slash, in a rule for a tool that takes files.
var relativeRule = regexp.MustCompile(`^((?:Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\()(/[^/].*\))$`)

var patternEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// anchorPaths makes absolute the paths that Claude Code takes from the folder of the file
// that they are in. It reads them from a file of ours, where they would match nothing.
func anchorPaths(settings object, folder string) {
	folder, _ = filepath.Abs(folder) // with no working folder, the client will not start
	rewriteLists(settings.section("permissions"), func(rule string) string {
		if parts := relativeRule.FindStringSubmatch(rule); parts != nil {
			return parts[1] + "/" + patternEscaper.Replace(strings.TrimSuffix(folder, "/")) + parts[2]
		}
		return rule
	})
	rewriteLists(settings.section("sandbox").section("filesystem"), func(path string) string {
		if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
			return path
		}
		return filepath.Join(folder, path)
	})
}

// rewriteLists changes each string in each list of an object.
func rewriteLists(o object, rewrite func(string) string) {
	for _, name := range o.names() {
		list := o.list(name)
		for i, entry := range list {
			if entry.Value.Kind() == '"' {
				list[i].Value = hujson.String(rewrite(textOf(entry)))
			}
		}
	}
}
