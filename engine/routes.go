package engine

import (
	"gateway/engine/client"
	"gateway/engine/server"
	"gateway/engine/wire"
	"gateway/engine/wire/chat"
	"gateway/engine/wire/messages"
	"gateway/engine/wire/responses"
)

func routes(dialects []client.Dialect) server.Routes {
	return server.Routes{Dialects: dialects, Fallback: responses.Format{}, Formats: map[string]wire.Format{
		"/v1/responses":             responses.NewFormat(),
		"/v1/chat/completions":      chat.NewFormat(),
		"/v1/messages":              messages.NewFormat(),
		"/v1/messages/count_tokens": messages.Counter{Format: messages.NewFormat()},
	}}
}
