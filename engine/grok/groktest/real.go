package groktest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// The variables that name the real programs. `make test` sets them.
const (
	grokVariable  = "GROK_BIN"
	codexVariable = "CODEX_BIN"
)

// RealGrok returns the real Grok CLI, or skips the test.
func RealGrok(t testing.TB) string { return realProgram(t, grokVariable, "Grok CLI") }

// RealCodex returns the real Codex, or skips the test.
func RealCodex(t testing.TB) string { return realProgram(t, codexVariable, "Codex") }

// RealClaude returns the real Claude Code, or skips the test.
func RealClaude(t testing.TB) string { return realProgram(t, "CLAUDE_BIN", "Claude Code") }

// RealOpencode returns the real opencode, or skips the test.
func RealOpencode(t testing.TB) string { return realProgram(t, "OPENCODE_BIN", "opencode") }

// RealOpencode2 returns the real opencode 2, or skips the test.
func RealOpencode2(t testing.TB) string { return realProgram(t, "OPENCODE2_BIN", "opencode 2") }

// RealSDKs returns the folder in which the makers' SDKs are installed, or skips the test.
func RealSDKs(t testing.TB) string { return realProgram(t, "SDKS_DIR", "SDKs") }

func realProgram(t testing.TB, variable, name string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("this needs the real %s, which `make test` installs", name)
	}
	return path
}

// Isolate belongs in TestMain. With the real programs at hand it cuts the tests
// off from every network but loopback, where the system allows that. Without
// them it says what will be skipped.
func Isolate() {
	if os.Getenv(grokVariable) != "" || os.Getenv(codexVariable) != "" {
		isolate()
		return
	}
	// `go test ./...` hides what a passing package prints, but not the terminal.
	out := os.Stderr
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		out = terminal
	}
	_, _ = fmt.Fprintf(out, "%s: skipping what needs the real Grok CLI or Codex; `make test` installs them\n", filepath.Base(os.Args[0]))
}
