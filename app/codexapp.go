package app

import (
	"context"
	"path/filepath"

	"gateway/app/codexsetup"
	"gateway/engine/control"
)

// switchCodexApp moves the Codex app, which reads config.toml alone, to Grok or back.
// On the way back it leaves a profile, so that Grok stays at hand in a terminal.
func (s *service) switchCodexApp(ctx context.Context, toGrok bool) (string, error) {
	if toGrok {
		_, err := s.setUpCodex(ctx, control.CodexSetup{Default: true})
		return "Restart the Codex app, and it uses Grok. Its other chats are hidden until you switch back, and none is deleted.", err
	}
	homes, err := s.undoCodexDefaults(ctx)
	for _, home := range homes {
		if err == nil {
			_, err = s.setUpCodex(ctx, control.CodexSetup{Home: home})
		}
	}
	return "Restart the Codex app, and it uses what it did before. Its chats with Grok are hidden until you switch again.", err
}

// undoCodexDefaults returns the Codex homes in which Grok was the default.
func (s *service) undoCodexDefaults(ctx context.Context) (homes []string, err error) {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	defer s.inspectCodex()
	settings := s.engine.Config()
	if settings == nil {
		return nil, s.engine.Reload()
	}
	setup := codexsetup.Open(settings.StateDirectory)
	for _, file := range setup.Installed() {
		if file.Default && err == nil {
			homes, err = append(homes, filepath.Dir(file.Path)), setup.UndoDefault(ctx, filepath.Dir(file.Path))
		}
	}
	return homes, err
}
