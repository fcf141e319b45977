// Package autostart has the desktop start the app at login: through a launch
// agent on macOS, and an XDG autostart entry elsewhere.
package autostart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"gateway/assets"
	"gateway/engine/plumbing/private"
)

// macOS runs a downloaded app from a temporary path until Finder has moved it.
var errTranslocated = errors.New("move Grok Gateway to Applications with Finder and open it from there first")

// An Entry is the file that starts a command at login.
type Entry struct {
	path    string
	content []byte
}

// For returns this system's entry for a command and its arguments.
func For(command []string) Entry {
	if runtime.GOOS == "darwin" {
		return Entry{path: filepath.Join(xdg.Home, "Library", "LaunchAgents", assets.AppID+".plist"), content: launchAgent(command)}
	}
	return Entry{filepath.Join(xdg.ConfigHome, "autostart", "grok-gateway.desktop"), desktopEntry(command)}
}

// In moves the entry to a folder where it starts nothing, as a demo must.
func (e Entry) In(dir string) Entry {
	e.path = filepath.Join(dir, filepath.Base(e.path))
	return e
}

// Enabled reports whether this very command starts at login. An entry left by
// a copy of the app that has since moved does not count.
func (e Entry) Enabled() bool {
	content, err := private.ReadFile(e.path)
	return err == nil && bytes.Equal(content, e.content)
}

// Set writes or removes the entry. It takes effect at the next login.
func (e Entry) Set(on bool) error {
	if !on {
		if err := os.Remove(e.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if bytes.Contains(e.content, []byte("/AppTranslocation/")) {
		return errTranslocated
	}
	if err := os.MkdirAll(filepath.Dir(e.path), 0o700); err != nil {
		return err
	}
	return private.WriteFile(e.path, e.content)
}

// launchAgent is Interactive because launchd throttles the CPU and disk of a
// job that does not say so.
func launchAgent(command []string) []byte {
	var arguments strings.Builder
	for _, argument := range command {
		arguments.WriteString("\t\t<string>")
		_ = xml.EscapeText(&arguments, []byte(argument)) // a builder cannot fail
		arguments.WriteString("</string>\n")
	}
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>RunAtLoad</key>
	<true/>
	<key>LimitLoadToSessionType</key>
	<string>Aqua</string>
	<key>ProcessType</key>
	<string>Interactive</string>
</dict>
</plist>
`, assets.AppID, &arguments)
}

// An Exec line is unescaped twice: once as a value, and then as arguments.
var execEscaper = strings.NewReplacer(
	`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// Any other value is unescaped once.
var valueEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// desktopEntry has TryExec so that the desktop passes over it once the program
// has been deleted.
func desktopEntry(command []string) []byte {
	var quoted []string
	for _, argument := range append(slices.Clip(command), "app", "--at-login") {
		quoted = append(quoted, `"`+execEscaper.Replace(argument)+`"`)
	}
	return fmt.Appendf(nil, `[Desktop Entry]
Type=Application
Name=Grok Gateway
Exec=%s
Icon=grok-gateway
Terminal=false
TryExec=%s
`, strings.Join(quoted, " "), valueEscaper.Replace(command[0]))
}
