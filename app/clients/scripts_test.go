package clients

import (
	"maps"
	"testing"
)

func TestNothingInTheShellLeadsAScriptElsewhere(t *testing.T) {
	r := newRequest(t, "")
	for _, name := range []string{"ANTHROPIC_AUTH_TOKEN", "OPENAI_API_BASE", "OPENAI_PROXY", "AZURE_OPENAI_ENDPOINT",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_;exit", "no_proxy"} {
		t.Setenv(name, "mine")
	}
	want := map[string]string{
		"OPENAI_BASE_URL": r.Endpoint, "OPENAI_API_BASE": r.Endpoint, "OPENAI_API_KEY": "TOKEN", "OPENAI_AGENTS_DISABLE_TRACING": "1",
		"ANTHROPIC_BASE_URL": r.claudeAddress(), "ANTHROPIC_API_BASE": r.claudeAddress(), "ANTHROPIC_API_URL": r.claudeAddress(),
		"ANTHROPIC_API_KEY": "TOKEN", "ANTHROPIC_AUTH_TOKEN": "TOKEN", "OPENAI_PROXY": "", "OPENAI_API_TYPE": "openai",
		"CLAUDE_CODE_USE_BEDROCK": "", "NO_PROXY": "mine,127.0.0.1", "no_proxy": "mine,127.0.0.1",
	}
	if got := r.ScriptEnv(); !maps.Equal(got, want) {
		t.Errorf("it gave %v", got)
	}
	t.Setenv("no_proxy", want["no_proxy"])
	if got := r.ScriptEnv()["no_proxy"]; got != want["no_proxy"] {
		t.Errorf("a second time, no_proxy grew to %s", got)
	}
}
