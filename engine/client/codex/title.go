package codex

import (
	"encoding/json/v2"
	"strings"

	"gateway/engine/turn"
)

// maxTitle is the length that Codex's schema allows.
const maxTitle = 36

// title names a chat after its first words. Codex asks for a title for every
// chat, which would otherwise cost a slot and a model call.
func title(req *turn.Request) (string, error) {
	last, err := req.History[len(req.History)-1].Get()
	if err != nil {
		return "", err
	}
	text := last.Text()
	if _, words, ok := strings.Cut(text, "User prompt:\n"); ok {
		text = words
	}
	var quoted struct { // how later releases give the words
		User string `json:"user"`
	}
	if json.Unmarshal([]byte(text), &quoted) == nil && quoted.User != "" {
		text = quoted.User
	}
	body, err := json.Marshal(struct {
		Title string `json:"title"`
	}{turn.TitleOf(text, maxTitle)})
	return string(body), err
}
