package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"slices"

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
		return s.putBack(content)
	default:
		s.Model, s.NoFile, s.content = name, content == nil, content
		return nil
	}
}

func (s *savedModel) putBack(content []byte) error {
	content = withModel(content, s.Model)
	switch {
	case s.NoFile && sameJSON(content, []byte("{}")):
		return os.Remove(private.Resolve(s.Path))
	case sameJSON(content, s.content): // Claude Code has laid the whole file out afresh
		content = s.content
	}
	info, err := os.Stat(s.Path)
	if err == nil {
		err = private.WriteFile(s.Path, content)
	}
	if err != nil {
		return err
	}
	return os.Chmod(s.Path, info.Mode().Perm())
}

// withModel changes that one key of a file which is known to parse.
func withModel(content []byte, model string) []byte {
	text := bytes.TrimPrefix(content, []byte(byteOrderMark))
	file, err := hujson.Parse(text)
	if err != nil {
		return content
	}
	if settings := asObject(file); model == "" {
		settings.remove("model")
	} else {
		settings.set("model", hujson.String(model))
	}
	return slices.Concat(content[:len(content)-len(text)], file.Pack())
}

// sameJSON ignores layout and the order of keys.
func sameJSON(a, b []byte) bool {
	canonical := func(content []byte) jsontext.Value {
		value := jsontext.Value(bytes.Clone(bytes.TrimPrefix(content, []byte(byteOrderMark))))
		_ = value.Canonicalize() // left as it is on failure
		return value
	}
	return bytes.Equal(canonical(a), canonical(b))
}
