package clients

import (
	"bytes"
	"path/filepath"

	"github.com/tailscale/hujson"

	"gateway/engine/plumbing/private"
)

// A savedModel is the model in the user's settings.json. Claude Code writes every pick in
// /model there, with no way to stop it, and plain `claude` would ask its provider for that.
type savedModel struct {
	Path string `json:"path"`
	// Model is empty if the file names none.
	Model string `json:"model"`
	// NoFile is set if there was no file.
	NoFile bool `json:"noFile"`
	// content is the file as the user last had it. It may hold secrets, so it is not stored.
	content []byte
}

func noteModel(path string) savedModel {
	saved := savedModel{}
	saved.Path, _ = filepath.Abs(path) // with no working folder, the client will not start
	_ = saved.keep(func(string) bool { return false })
	return saved
}

// keep puts the user's model back if a name that isPick reports has taken its place. It
// takes any other change to the file for the user's own.
func (s *savedModel) keep(isPick func(name string) bool) error {
	content, err := private.ReadFile(s.Path)
	if err != nil || s.content != nil && bytes.Equal(content, s.content) {
		return nil //nolint:nilerr // Claude Code cannot have saved to a file that it cannot read
	}
	settings, err := parseObject(content)
	switch name := settings.text("model"); {
	case err != nil || content != nil && len(content) == 0: // it may be half written
		return nil //nolint:nilerr // the next look finds it whole
	case content != nil && name != s.Model && isPick(name):
		return putBack(s.Path, withModel(content, s.Model), s.content, s.NoFile)
	default:
		s.Model, s.NoFile, s.content = name, content == nil, content
		return nil
	}
}

func withModel(content []byte, model string) []byte {
	return edited(content, func(settings object) {
		if model == "" {
			settings.remove("model")
		} else {
			settings.set("model", hujson.String(model))
		}
	})
}
