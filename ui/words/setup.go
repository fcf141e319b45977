package words

import (
	"fmt"
	"regexp"

	"gateway/engine/control"
)

// Installation is such as "Downloading the Grok CLI… 40%".
func Installation(in control.Installation) string {
	return fmt.Sprintf("%s the Grok CLI… %.0f%%", Capital(string(in.Stage)), 100*in.Share)
}

// SignIn labels the button that signs a provider in.
func SignIn(p control.Provider) string {
	if p.SignedIn {
		return "Reconnect…"
	}
	return "Sign In…"
}

// forTerminals matches backticks, and the name of a setting in brackets after the
// words for it, as in "raise the limit (grokSessions.max)".
var forTerminals = regexp.MustCompile("`" + `| \((?:(?:grokSessions|limits|savings)\.\w+|grokPath|grokHome|stateDirectory)\)`)

// Prose is Plain for a message that was also worded for terminals.
func Prose(message string) string { return forTerminals.ReplaceAllString(Plain(message), "") }
