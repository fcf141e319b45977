package codex

import (
	"path"
	"strings"

	"gateway/engine/turn"
)

var xmlText = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'")

// folder returns the working folder that Codex names in its opening messages,
// or "" when there is none.
func folder(req *turn.Request) string {
	h := req.History
	for i := range h {
		it, err := h[i].Get()
		if err != nil || !it.Kind.IsMessage() {
			break
		}
		for _, p := range it.Parts {
			if !strings.HasPrefix(p.Text, "<environment_context>") {
				continue
			}
			_, rest, _ := strings.Cut(p.Text, "<cwd>")
			if folder, _, ok := strings.Cut(rest, "</cwd>"); ok {
				return path.Clean(xmlText.Replace(folder))
			}
		}
	}
	return ""
}
