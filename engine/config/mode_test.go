package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAMissingModeIsFilledIn(t *testing.T) {
	for settings, want := range map[string]string{
		"":                    "[resumable]",
		"\uFEFF// mine\r\n{}": "[resumable]",
		`{"providers": [{"grokSessions": {"mode": null}}]}`:                  "[resumable]",
		`{"providers": [{"grokSessions": {"mode": "live"}}, {"id": "two"}]}`: "[live resumable]",
		`{"providers": [{"grokSessions": {"mode": "oneshot"}}]}`:             "[oneshot]",
	} {
		path := filepath.Join(t.TempDir(), "config.json")
		err := errors.Join(os.WriteFile(path, []byte(settings), 0o600), SetMissingMode(path, Resumable))
		c, loadErr := Load(path)
		if err := errors.Join(err, loadErr); err != nil {
			t.Fatal(err)
		}
		var modes []Mode
		for _, p := range c.Providers {
			modes = append(modes, p.Sessions.Mode)
		}
		if fmt.Sprint(modes) != want {
			t.Errorf("%q gave %v, want %s", settings, modes, want)
		}
	}
}

func TestChoosingTheDefaultModeIsWrittenDown(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	if NamesMode(path) {
		t.Error("missing settings name a mode")
	}
	err := errors.Join(SetMode(path, Live), SetMissingMode(path, Resumable))
	if c, _ := Load(path); err != nil || !NamesMode(path) || c.Providers[0].Sessions.Mode != Live {
		t.Errorf("got %+v, %v", c, err)
	}
}
