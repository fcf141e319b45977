// Package codex holds the habits of OpenAI's Codex: what its requests mean
// beyond what the Responses API says, and what it needs in a reply.
package codex

import (
	"path"
	"strings"

	"gateway/engine/turn"
)

// A Client is Codex, or another program that sends requests as Codex does.
type Client struct {
	// Genuine is set for Codex itself.
	Genuine bool
}

// Name is for a row.
func (c Client) Name() string {
	if c.Genuine {
		return "Codex"
	}
	return turn.Plain{}.Name()
}

// Compacts is how a long thread gets past a full context: after the error for
// one, Codex compacts only a thread of under about 13,000 tokens.
func (c Client) Compacts() bool { return c.Genuine }

var xmlText = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'")

// Folder returns the working folder that Codex names in its opening messages,
// or "" when there is none.
func (Client) Folder(req *turn.Request) string {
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
