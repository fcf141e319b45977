package engine

import (
	"gateway/engine/client/claude"
	"gateway/engine/client/codex"
	"gateway/engine/client/opencode"
	"gateway/engine/server"
	"gateway/engine/wire/chat"
	"gateway/engine/wire/messages"
)

// routes puts each client's habits around the formats that it speaks.
func routes() server.Routes {
	return server.Routes{
		{Path: "/v1/responses", Format: opencode.Format{Format: codex.NewFormat()}},
		{Path: "/v1/chat/completions", Format: opencode.Format{Format: chat.NewFormat()}},
		{Path: "/v1/messages", Format: claude.NewFormat()},
		{Path: "/v1/messages/count_tokens", Format: messages.Counter{Format: messages.NewFormat()}},
	}
}
