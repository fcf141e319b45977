// Package groktest has stand-ins for tests and the demo: a fake CLI that takes the
// scripted back end's scripts, and a client that holds conversations as Codex
// does. The shipped binary never imports it.
package groktest

import (
	"encoding/json/v2"
	"os"
	"path/filepath"

	"gateway/engine/grok/scripted"
)

const (
	stepPrint = scripted.KindOther + iota
	stepCrash
	stepRunNative
	stepAskNative
)

// Print makes the fake CLI write a line of its own to its output.
func Print(line string) scripted.Step { return scripted.Step{Kind: stepPrint, Text: line} }

// Crash makes the fake CLI exit on the spot.
func Crash() scripted.Step { return scripted.Step{Kind: stepCrash} }

// RunNative makes the fake CLI report a tool of its own as run, unasked.
func RunNative(tool string) scripted.Step { return scripted.Step{Kind: stepRunNative, Tool: tool} }

// AskNative makes the fake CLI ask permission for a tool of its own.
func AskNative(tool string) scripted.Step {
	return scripted.Step{Kind: stepAskNative, Tool: tool, Text: "{}"}
}

// A Backend is a scripted back end that the fake CLI can use too.
type Backend struct{ *scripted.Backend }

// StartBackend listens on a loopback address, whose port may be 0.
func StartBackend(address string) (*Backend, error) {
	b, err := scripted.Start(address)
	if err != nil {
		return nil, err
	}
	return &Backend{b}, nil
}

// Point makes the real CLI, and the fake with these habits, use the back end
// from a Grok home. It does not sign in.
func (b *Backend) Point(home string, habits Habits) error {
	if err := b.Backend.Point(home); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, fakeSettingsName), encode(fakeSettings{b.URL, habits}), 0o600)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
