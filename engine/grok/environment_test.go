package grok

import (
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestAProcessIsToldOnlyTheSamplingThatWasAskedFor(t *testing.T) {
	for sampling, want := range map[turn.Sampling]string{
		{}:              "",
		{MaxOutput: 77}: `GROK_CONFIG={"models":{"max_completion_tokens":77}} `,
		{Temperature: turn.Fraction{IsSet: true}, TopP: turn.Fraction{Value: 0.5, IsSet: true}}: `GROK_CONFIG={"models":{"temperature":0,"top_p":0.5}} `,
	} {
		if got := strings.Join(Spec{Sampling: sampling}.launch("url").env, " "); got != want+mcpURLVariable+"=url" {
			t.Errorf("got %s", got)
		}
	}
}
