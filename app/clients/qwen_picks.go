package clients

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/plumbing/private"
)

// qwenPicks are the keys that each kind of pick in /model writes to the user's settings, where
// plain `qwen` would find them. The first of each holds the model's name.
var qwenPicks = [][]string{
	{"model.name", "model.baseUrl", "security.auth.selectedType"},
	{"fastModel"}, {"compactionModel"}, {"visionModel"}, {"advisorModel"},
}

// watchQwenPicks notes the user's files, and returns a Tend that keeps the offered models out of them.
func watchQwenPicks(r Request, paths []string) func(ended <-chan struct{}) []string {
	users := make([][]byte, len(paths))
	for i, path := range paths {
		users[i], _ = private.ReadFile(path) // Qwen Code cannot save to a file that it cannot read
	}
	look := func() (failures error) {
		for i, path := range paths {
			var err error
			users[i], err = undoQwenPicks(r, path, users[i])
			failures = errors.Join(failures, err)
		}
		return failures
	}
	return func(ended <-chan struct{}) []string {
		if err := keepLooking(ended, look); err != nil {
			return []string{fmt.Sprintf("Your model could not be put back, so pick it with /model in plain qwen: %v", err)}
		}
		return nil
	}
}

// undoQwenPicks takes any other change for the user's own, and returns the file as they now have it.
func undoQwenPicks(r Request, path string, users []byte) ([]byte, error) {
	content, _ := private.ReadFile(path)
	if _, err := parseObject(content); err != nil || len(content) == 0 || bytes.Equal(content, users) {
		return users, nil //nolint:nilerr // it may be half written, and the next look finds it whole
	}
	before, _ := parseObject(users)
	undone := edited(content, func(settings object) {
		for _, keys := range qwenPicks {
			// A name that an agent pins is another provider's too, so there only our address tells.
			pointsHere := slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(settings.textAt(key), r.Endpoint) })
			if !pointsHere && !slices.Contains(r.offered(), qwenModelName(settings.textAt(keys[0]))) {
				continue
			}
			for _, key := range keys {
				restoreKey(settings, before, key)
			}
		}
	})
	if bytes.Equal(undone, content) {
		return content, nil
	}
	if err := putBack(path, undone, users, users == nil); err != nil {
		return users, err
	}
	return private.ReadFile(path)
}

// restoreKey gives a key such as "a.b" the value that it had, and drops a section that was made only for it.
func restoreKey(settings, before object, key string) {
	switch name, rest, nested := strings.Cut(key, "."); {
	case nested:
		restoreKey(settings.section(name), before.section(name), rest)
		if !before.has(name) && len(settings.section(name).Members) == 0 {
			settings.remove(name)
		}
	case before.has(name):
		settings.set(name, before.get(name).Value)
	default:
		settings.remove(name)
	}
}
