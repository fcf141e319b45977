package clients

import (
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestAResumeKeepsTheModelUnlessTheUserNamesOne(t *testing.T) {
	chat := turn.Bookmark{Conversation: "ID", Model: "work/m", Effort: "low"}
	for _, tt := range []struct {
		client     Client
		args, want string
	}{
		{Codex, "go", `resume ID -c model="work/m" -c model_reasoning_effort="low" go`},
		{Claude, "-p go", "--resume ID --model=work/m -p go"},
		{Claude, "--model other", "--resume ID --model other"},
		{Opencode, "run -- go", "run --session ID -- go"},
	} {
		if got := strings.Join(tt.client.Resume(chat, strings.Fields(tt.args)), " "); got != tt.want {
			t.Errorf("%s with %s gets %s, want %s", tt.client.Name, tt.args, got, tt.want)
		}
	}
}
