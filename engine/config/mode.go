package config

import (
	"strconv"

	"github.com/tailscale/hujson"
)

func modePointer(provider int) string { return sessionsPointer(provider) + "/mode" }

// NamesMode reports whether the file at path names its first provider's mode,
// rather than leave it to the default.
func NamesMode(path string) bool {
	doc, err := read(path)
	return err == nil && isSet(&doc, modePointer(0))
}

// SetMode names a mode for every provider in the file at path, even the mode
// that is the default.
func SetMode(path string, mode Mode) error { return nameMode(path, mode, true) }

// SetMissingMode is SetMode for only the providers that name none.
func SetMissingMode(path string, mode Mode) error { return nameMode(path, mode, false) }

func nameMode(path string, mode Mode, replace bool) error {
	return edit(path, func(doc *hujson.Value, c *Config) error {
		for i, p := range c.Providers {
			if !replace && isSet(doc, modePointer(i)) {
				continue
			}
			if err := ensureProvider(doc, i, p.ID); err != nil {
				return err
			}
			if err := ensure(doc, sessionsPointer(i), struct{}{}); err != nil {
				return err
			}
			if err := patch(doc, modePointer(i), []byte(strconv.Quote(string(mode)))); err != nil {
				return err
			}
		}
		return nil
	})
}
