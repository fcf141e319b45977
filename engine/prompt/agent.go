package prompt

import _ "embed"

// Agent is the base prompt of a coding agent. Codex has none for a model that
// it does not know: it reads this one from our catalog and sends it back as
// each conversation's first message.
//
//go:embed agent.md
var Agent string
