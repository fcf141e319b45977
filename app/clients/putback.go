package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"os"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"gateway/engine/plumbing/private"
)

// lookInterval bounds how long the plain client in another terminal can find Grok's model.
const lookInterval = 250 * time.Millisecond

// keepLooking calls look until the client has ended, and once after. It returns the last error.
func keepLooking(ended <-chan struct{}, look func() error) error {
	for tick := time.Tick(lookInterval); ; {
		select {
		case <-tick:
			_ = look() // the next look tries again
		case <-ended:
			return look()
		}
	}
}

// putBack writes a user's file from which a client's change has been taken out. If that
// leaves it saying what it did before, it gets its old layout too.
func putBack(path string, content, before []byte, wasMissing bool) error {
	switch {
	case wasMissing && sameJSON(content, []byte("{}")):
		return os.Remove(private.Resolve(path))
	case sameJSON(content, before):
		content = before
	}
	info, err := os.Stat(path)
	if err == nil {
		err = private.WriteFile(path, content)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}

// edited changes a file's settings, and keeps the rest of its text. A broken file stays as it is.
func edited(content []byte, edit func(settings object)) []byte {
	text := bytes.TrimPrefix(content, []byte(byteOrderMark))
	file, err := hujson.Parse(bytes.Clone(text))
	if err != nil {
		return content
	}
	edit(asObject(file))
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
