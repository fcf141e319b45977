package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/turn"
)

// newRequest gives the test a home and a project of its own, and a client that is a script.
func newRequest(t *testing.T, script string, args ...string) Request {
	t.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if namesProxy(name) || strings.EqualFold(name, "NO_PROXY") || strings.HasPrefix(name, "CLAUDE_") ||
			strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "OPENCODE_") || name == "XDG_CONFIG_HOME" ||
			strings.HasPrefix(name, "QWEN_") || strings.HasPrefix(name, "GROK_GATEWAY_") || strings.Contains(name, "OPENAI_") {
			t.Setenv(name, "") // which has it put back
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
	r := Request{
		Endpoint: "http://127.0.0.1:47650/v1", Token: "TOKEN", Program: inHome("client"), Args: args, StateDir: inHome("state"),
		Models: []turn.Model{{Name: "grok/big", ContextWindow: 256_000}, {Name: "grok/fast", ContextWindow: 128_000}},
	}
	must(t, os.WriteFile(r.Program, []byte("#!/bin/sh\n"+script), 0o700))
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func read(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return "no file"
	}
	return string(content)
}

// checkError wants no error for an empty text, and otherwise one that holds it and no secret.
func checkError(t *testing.T, input any, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET")) {
		t.Errorf("%v gave %v, want %q", input, err, want)
	}
}

func checkHolds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is missing from %s", part, text)
		}
	}
}
