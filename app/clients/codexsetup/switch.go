package codexsetup

import (
	"context"
	"path/filepath"

	"gateway/engine/control"
)

// switchApp moves the Codex app, which reads config.toml alone, to Grok or back.
// On the way back it leaves a profile, so that Grok stays at hand in a terminal.
func (s *Service) switchApp(ctx context.Context, toGrok bool) (string, error) {
	if toGrok {
		_, err := s.setUp(ctx, control.CodexSetup{Default: true})
		return "Restart the Codex app, and it uses Grok. Its other chats are hidden until you switch back, and none is deleted.", err
	}
	homes, err := s.undoDefaults(ctx)
	for _, home := range homes {
		if err == nil {
			_, err = s.setUp(ctx, control.CodexSetup{Home: home})
		}
	}
	return "Restart the Codex app, and it uses what it did before. Its chats with Grok are hidden until you switch again.", err
}

// undoDefaults returns the Codex homes in which Grok was the default.
func (s *Service) undoDefaults(ctx context.Context) (homes []string, err error) {
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	defer s.Inspect()
	settings := s.engine.Config()
	if settings == nil {
		return nil, s.engine.Reload()
	}
	setup := Open(settings.StateDirectory)
	for _, file := range setup.Installed() {
		if file.Default && err == nil {
			homes, err = append(homes, filepath.Dir(file.Path)), setup.UndoDefault(ctx, filepath.Dir(file.Path))
		}
	}
	return homes, err
}
