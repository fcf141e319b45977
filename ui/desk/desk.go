// Package desk reaches the desktop's notifications and clipboard without a
// graphics toolkit, which the tray's process never starts.
package desk

import (
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"strings"
	"time"
)

const (
	appName  = "Grok Gateway"
	patience = 5 * time.Second
)

// Notify shows a notification, and does not wait for it.
func Notify(title, body string) {
	go func() {
		if err := notify(title, body); err != nil {
			slog.Warn("a notification could not be shown", "error", err)
		}
	}()
}

// Alert shows a message that stays on screen. The process may exit once it returns.
func Alert(title, body string) {
	if err := alert(title, body); err != nil {
		slog.Warn("an alert could not be shown", "error", err)
	}
}

// Copy puts text on the clipboard with the first program that can.
func Copy(text string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, command := range copiers {
		copier := exec.CommandContext(ctx, command[0], command[1:]...)
		copier.Stdin = strings.NewReader(text)
		if copier.Run() == nil {
			return nil
		}
	}
	return errors.New("no clipboard program is installed")
}
