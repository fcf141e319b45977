package groktest

import (
	"os"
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

func realProgram(t testing.TB, variable, name string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("this needs the real %s, which `make test` installs", name)
	}
	return path
}

// SkipNotice says what a run leaves out, or is empty when it has both programs.
func SkipNotice() string {
	if os.Getenv(grokVariable) != "" && os.Getenv(codexVariable) != "" {
		return ""
	}
	return "Skipping the tests that need the real Grok CLI or Codex; `make test` installs them and runs everything."
}
