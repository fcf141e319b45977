package clients

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A claudeRun is one launch of Claude Code. It has a folder of its own, so that launches
// can differ, which holds a lock for as long as the launcher lives.
type claudeRun struct {
	dir     string
	models  []turn.Model
	started time.Time
	saved   savedModel
	unlock  func()
}

const (
	runSettings = "settings.json"
	runRecord   = "model.json"
	runLock     = "lock"
	runFolder   = "folder"
)

func newClaudeRun(r Request) *claudeRun {
	return &claudeRun{dir: filepath.Join(r.StateDir, "claude-runs", rand.Text()), models: r.Models, started: time.Now(), unlock: func() {}}
}

func (run *claudeRun) settingsPath() string { return filepath.Join(run.dir, runSettings) }

func (run *claudeRun) isGroks(name string) bool { return modelNamed(run.models, name).Name != "" }

// begin makes the folder, and notes the user's model once no other run's pick stands in its place.
func (run *claudeRun) begin(ctx context.Context, settings []byte) error {
	runs := filepath.Dir(run.dir)
	release, err := private.Guard(ctx, runs)
	if err != nil {
		return err
	}
	defer release()
	others, _ := os.ReadDir(runs) // there may be none yet
	for _, other := range others {
		run.clearUpAfter(filepath.Join(runs, other.Name()))
	}
	// 0.2.0 kept the token here for good.
	_ = os.Remove(filepath.Join(filepath.Dir(runs), "claude-settings.json"))
	if err := private.MakeDir(run.dir); err != nil {
		return err
	}
	unlock, err := private.TryLock(filepath.Join(run.dir, runLock))
	if err != nil {
		return err
	}
	run.unlock = unlock
	run.saved = noteModel(filepath.Join(claudeFolder(), "settings.json"))
	here, _ := os.Getwd() // with none, the client will not start
	return errors.Join(run.record(), os.Symlink(here, filepath.Join(run.dir, runFolder)), private.WriteFileQuickly(run.settingsPath(), settings))
}

// clearUpAfter does what another run has yet to, or was killed before it could. That may
// be long ago, so only a model of Grok's is taken to be its doing.
func (run *claudeRun) clearUpAfter(dir string) {
	if saved := private.ReadCache[*savedModel](filepath.Join(dir, runRecord)); saved != nil {
		_ = saved.keep(run.isGroks) // it is no reason to stop this launch
	}
	if unlock, err := private.TryLock(filepath.Join(dir, runLock)); err == nil {
		removeRun(dir)
		unlock()
	}
}

func (run *claudeRun) record() error {
	data, err := json.Marshal(run.saved)
	if err != nil {
		return err
	}
	return private.WriteFileQuickly(filepath.Join(run.dir, runRecord), data)
}

// tend keeps the user's model in their settings until Claude Code has ended.
func (run *claudeRun) tend(ended <-chan struct{}) (remarks []string) {
	if err := keepLooking(ended, run.keepModel); err != nil {
		remarks = append(remarks, fmt.Sprintf("The model in %s could not be put back, so pick yours with /model in plain claude: %v", run.saved.Path, err))
	}
	if run.savedAChat() {
		remarks = append(remarks, "Go on with this chat by `gateway claude --continue`. Away from Grok it needs a model: `claude --continue --model sonnet`.")
	}
	run.clear()
	return remarks
}

func (run *claudeRun) keepModel() error {
	was := run.saved.Model
	// Default in /model saves no name at all.
	err := run.saved.keep(func(name string) bool { return name == "" || run.isGroks(name) || run.wasTyped(name) })
	if run.saved.Model != was {
		_ = run.record() // it matters only after a kill
	}
	return err
}

// wasTyped reports whether a command that names a model has been typed during the run, in
// its folder or another run's. An alias such as opus stands for Grok there, and nothing else
// tells it from a pick in plain claude.
func (run *claudeRun) wasTyped(name string) bool {
	runs, _ := os.ReadDir(filepath.Dir(run.dir))
	var folders []string
	for _, other := range runs {
		folders = append(folders, private.Resolve(filepath.Join(filepath.Dir(run.dir), other.Name(), runFolder)))
	}
	picks := regexp.MustCompile(`(?i)^\s*/(?:config\b.*\b)?model[\s=]+["']?` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
	history, _ := private.ReadFile(filepath.Join(claudeFolder(), "history.jsonl"))
	for line := range bytes.Lines(history) {
		var entry struct {
			Text   string `json:"display"`
			Millis int64  `json:"timestamp"`
			Folder string `json:"project"`
		}
		if json.Unmarshal(line, &entry) == nil && entry.Millis >= run.started.UnixMilli() &&
			picks.MatchString(entry.Text) && slices.Contains(folders, private.Resolve(entry.Folder)) {
			return true
		}
	}
	return false
}

func (run *claudeRun) savedAChat() bool {
	transcripts, _ := fs.Glob(os.DirFS(claudeFolder()), "projects/*/*.jsonl") // the pattern is valid
	return slices.ContainsFunc(transcripts, func(path string) bool {
		info, err := os.Stat(filepath.Join(claudeFolder(), path))
		return err == nil && info.ModTime().After(run.started)
	})
}

func (run *claudeRun) clear() {
	removeRun(run.dir)
	run.unlock()
}

// removeRun spares the settings while a background session names them, as that reads them
// each time it starts. What is left, a later launch removes.
func removeRun(dir string) {
	_ = os.Remove(filepath.Join(dir, runRecord))
	_ = os.Remove(filepath.Join(dir, runFolder))
	jobs, _ := fs.Glob(os.DirFS(claudeFolder()), "jobs/*/state.json") // the pattern is valid
	inUse := slices.ContainsFunc(jobs, func(job string) bool {
		state, _ := private.ReadFile(filepath.Join(claudeFolder(), job))
		return bytes.Contains(state, []byte(filepath.Base(dir)))
	})
	if !inUse {
		_ = os.RemoveAll(dir)
	}
}
